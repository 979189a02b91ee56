#include "engine/report/outcome_log.h"

#include <algorithm>
#include <csignal>
#include <cstring>

#include "absl/strings/escaping.h"
#include "engine/base/log.h"
#include "engine/base/sanitizer.h"

namespace cerebro {
namespace {

void LogCauseAtExit(const Outcome& outcome) {
  const bool is_report = outcome.ending == Ending::kSanitizerReport;
  if (is_report && __tsan_acquire != nullptr) {
    Log("NOTE: TSan goes on after a report, and fails the process at its exit. "
        "TSAN_OPTIONS=halt_on_error=1 stops at the first.\n");
    return;
  }
  Log("NOTE: this happened while the process was exiting, so no one input is "
      "to blame.\n");
  if (is_report && __lsan_disable != nullptr) {
    Log("NOTE: the sanitizer looks for leaks at exit even with "
        "-detect_leaks=0. ASAN_OPTIONS=detect_leaks=0 turns that off.\n");
  }
}

void LogCause(const Outcome& outcome) {
  if (outcome.ending == Ending::kEngineFailure) {
    Log("NOTE: this is no finding. It is a bug in Cerebro, unless the target "
        "has written to the engine's memory, which ASan would show.\n");
  } else if (outcome.phase == Phase::kCustomMutator) {
    Log("NOTE: the custom mutator failed, not the target. It was called with "
        "the seed %d.\n",
        outcome.mutator_seed);
  } else if (outcome.is_in_child) {
    Log("NOTE: this happened in a process that the target had forked.\n");
  } else if (outcome.phase == Phase::kFinished) {
    LogCauseAtExit(outcome);
  }
  const int signal = outcome.unannounced ? outcome.signal : outcome.detail;
  if (outcome.ending == Ending::kDeadlySignal) {
    Log("NOTE: the signal was %d (%s).%s\n", signal, strsignal(signal),
        signal == SIGKILL ? " The kernel sends it when memory runs out." : "");
  } else if (outcome.unannounced) {
    Log("NOTE: the process ended with exit code %d.\n", outcome.exit_code);
  }
  if (outcome.unannounced) {
    Log("NOTE: no handler ran, so there is no stack. Replay the input under "
        "gdb "
        "or ASan for one.\n");
  }
}

}  // namespace

void LogOutcome(const Outcome& outcome, const Limits& limits) {
  if (outcome.ending == Ending::kNone) return;
  if (outcome.ending == Ending::kInterrupted)
    return LogInterrupted(outcome.pid);
  if (!outcome.logged) {
    LogErrorLine(outcome.pid, outcome.ending, outcome.detail, limits);
  }
  LogCause(outcome);
  if (const char* text = SummaryText(outcome.ending)) {
    Log("SUMMARY: libFuzzer: %s\n", text);
  }
}

void LogInput(absl::string_view input) {
  constexpr size_t kMaxShown = 256;
  if (input.size() <= kMaxShown) Log("Input: \"%s\"\n", absl::CEscape(input));
}

void FinalStats::Add(const WorkerWatch& watch, const Channel& channel) {
  runs += channel.runs;
  new_units += channel.new_units;
  AddStageCounts(channel.stages, stages);
  seeds_left = channel.seeds_left;
  has_accepted |= channel.has_accepted;
  has_rejected |= channel.has_rejected;
  slowest_run_micros =
      std::max(slowest_run_micros, watch.slowest_call_micros());
  peak_rss_bytes = std::max(peak_rss_bytes, watch.peak_rss_bytes());
}

void LogOmissions(const FinalStats& stats) {
  if (stats.seeds_left > 0) {
    Log("WARNING: the run ended before its seeds were loaded: %d seed files "
        "never ran. Give it more time, or a smaller corpus by -merge=1.\n",
        stats.seeds_left);
  } else if (stats.has_rejected && !stats.has_accepted && stats.runs > 2) {
    Log("WARNING: the harness rejected every input by returning -1, so nothing "
        "was kept. It has to return 0 for those that are of use.\n");
  }
}

void LogFinalStats(const FinalStats& stats) {
  for (const StageCount& stage : stats.stages) {
    if (stage.name().empty()) break;
    Log("stage::%-9s seconds: %.3f runs: %d finds: %d edges: %d\n",
        Printable(stage.name()), stage.seconds, stage.runs, stage.finds,
        stage.edges);
  }
  Log("stat::number_of_executed_units: %d\n"
      "stat::average_exec_per_sec:     %d\n"
      "stat::new_units_added:          %d\n"
      "stat::slowest_unit_time_sec:    %d\n"
      "stat::peak_rss_mb:              %d\n",
      stats.runs, PerSecond(stats.runs, stats.micros), stats.new_units,
      stats.slowest_run_micros / kMicrosPerSecond, stats.peak_rss_bytes >> 20);
}

}  // namespace cerebro
