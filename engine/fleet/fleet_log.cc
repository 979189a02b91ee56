#include "engine/fleet/fleet_log.h"

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "engine/base/log.h"

namespace cerebro {
namespace {

constexpr int64_t kHoldMicros = 250 * kMicrosPerMilli;
constexpr size_t kMaxHeldBytes = size_t{4} << 20;

}  // namespace

bool FleetLog::OnWorkerStart() {
  ++started_count_;
  worker_logs_ =
      started_count_ == 1 && !is_forking_ && options_.keep_going == 0;
  return worker_logs_;
}

void FleetLog::OnWorkerEnd(size_t report_size) {
  held_output_.resize(held_output_.size() -
                      std::min(held_output_.size(), report_size));
  LogText(std::exchange(held_output_, {}));
}

void FleetLog::OnWorkerOutput(absl::string_view output,
                              const Channel& channel) {
  if (!is_forking_) {
    const bool is_ending =
        channel.ending != Ending::kNone || channel.is_sanitizer_reporting();
    if (channel.calls != held_call_ || held_output_.size() > kMaxHeldBytes ||
        (!is_ending && NowMicros() - held_since_micros_ > kHoldMicros)) {
      OnWorkerEnd(0);
    }
    if (held_output_.empty()) held_since_micros_ = NowMicros();
    held_output_.append(output.data(), output.size());
    held_call_ = channel.calls;
    return;
  }
  // Of a forked worker's talk, only the engine's warnings matter.
  for (absl::string_view line : absl::StrSplit(output, '\n')) {
    if (absl::StartsWith(line, "WARNING: cannot ") ||
        absl::StartsWith(line, "WARNING: cutting ") ||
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
}

}  // namespace cerebro
