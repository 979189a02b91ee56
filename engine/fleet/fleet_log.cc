#include "engine/fleet/fleet_log.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "engine/base/log.h"

namespace cerebro {
namespace {

// Where the lines begin that open a sanitizer's report, if `text` ends in such.
size_t ReportHead(absl::string_view text) {
  while (absl::EndsWith(text, "\n")) {
    const size_t start = text.substr(0, text.size() - 1).rfind('\n') + 1;
    const absl::string_view line = text.substr(start);
    if (!absl::EndsWith(line, "========\n") &&
        !absl::EndsWith(line, ":DEADLYSIGNAL\n") &&
        !(absl::StartsWith(line, "==") &&
          absl::StrContains(line, "Sanitizer: "))) {
      break;
    }
    text = text.substr(0, start);
  }
  return text.size();
}

}  // namespace

bool FleetLog::OnWorkerStart() {
  ++started_count_;
  worker_logs_ =
      started_count_ == 1 && !is_forking_ && options_.keep_going == 0;
  return worker_logs_;
}

void FleetLog::OnWorkerOutput(absl::string_view output, bool has_ended,
                              bool is_known_crash) {
  if (!is_forking_) {
    // A crash is recognised only after the head of its report, which would
    // flood the log. So a head waits for what follows it.
    held_output_.append(output.data(), output.size());
    const size_t head = has_ended && !is_known_crash ? held_output_.size()
                                                     : ReportHead(held_output_);
    LogText(held_output_.substr(0, head));
    held_output_.erase(0, has_ended ? held_output_.size() : head);
    return;
  }
  // Of a forked worker's talk, only the engine's warnings matter.
  for (absl::string_view line : absl::StrSplit(output, '\n')) {
    if (absl::StartsWith(line, "WARNING: cannot ") ||
        absl::StartsWith(line, "WARNING: skipping ")) {
      Log("%s\n", line);
    }
  }
}

void FleetLog::OnSeedsLoaded(const Progress& progress) const {
  if (LogsEachFind()) lines_.Event("INITED", progress);
  if (is_forking_) {
    Log("INFO: -fork=%d: %d seed inputs, starting to fuzz\n", options_.fork,
        progress.seeds);
  }
}

void FleetLog::OnSeed(const SearchState::Change& change, bool is_from_file,
                      const Progress& progress) const {
  if (!LogsEachFind()) return;
  if (is_from_file) return lines_.Event("RELOAD", progress);
  lines_.Change(change, progress, "0 ");
}

void FleetLog::LogForkLine(const Progress& progress) const {
  Log("#%d: cov: %d ft: %d corp: %d exec/s: %d oom/timeout/crash: %d/%d/%d "
      "time: %ds job: %d dft_time: 0\n",
      progress.runs, progress.edges, progress.features, progress.seeds,
      PerSecond(progress.runs, progress.micros), ledger_.NewFailures("oom"),
      ledger_.NewFailures("timeout"),
      ledger_.NewFailures("crash") + ledger_.NewFailures("leak"),
      progress.micros / kMicrosPerSecond, started_count_);
}

void FleetLog::OnTick(const Progress& progress, bool is_worker_reporting) {
  // Nothing may come between the lines of a report.
  if (options_.verbosity == 0 || (is_worker_reporting && !is_forking_)) return;
  // Each second at first, and rarer as the run grows long.
  if (const int64_t now = progress.micros; now >= next_pulse_micros_) {
    next_pulse_micros_ =
        now + std::max(kMicrosPerSecond, now / (is_forking_ ? 20 : 2));
    if (is_forking_) LogForkLine(progress);
    if (LogsEachFind()) lines_.Event("pulse", progress);
  }
  status_line_.Show({.micros = progress.micros,
                     .max_seconds = options_.max_total_time,
                     .runs = progress.runs,
                     .max_runs = options_.runs,
                     .edges = progress.edges,
                     .features = progress.features,
                     .seeds = progress.seeds,
                     .findings = ledger_.OpenCount()});
}

void FleetLog::OnEnd(const Progress& progress, bool has_reached_limit,
                     bool is_stop_requested) const {
  if (worker_logs_) return;
  if (is_forking_ && options_.verbosity != 0) LogForkLine(progress);
  if (has_reached_limit && is_stop_requested) {
    LogStopRequested();
  } else if (has_reached_limit && options_.verbosity != 0) {
    if (LogsEachFind()) lines_.Event("DONE", progress);
    LogDone(progress.runs, progress.micros);
  }
  if (options_.print_coverage != 0) lines_.Coverage();
}

}  // namespace cerebro
