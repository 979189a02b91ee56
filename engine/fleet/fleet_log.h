#ifndef CEREBRO_ENGINE_FLEET_FLEET_LOG_H_
#define CEREBRO_ENGINE_FLEET_FLEET_LOG_H_

#include <cstdint>
#include <string>

#include "absl/strings/string_view.h"
#include "engine/base/clock.h"
#include "engine/flags/options.h"
#include "engine/report/finding_ledger.h"
#include "engine/report/status_line.h"
#include "engine/search/search_log.h"

namespace cerebro {

// A fleet's progress in the log and on the terminal. Under -fork it is a line
// now and then; otherwise it is the log of a plain run.
class FleetLog {
 public:
  // All arguments must outlive the log.
  FleetLog(const Options& options, const SearchState& state,
           const FindingLedger& ledger)
      : options_(options),
        lines_(state),
        ledger_(ledger),
        is_forking_(options.fork > 0),
        status_line_(options.verbosity != 0) {}

  // Returns whether the new worker is to write the log itself. The first one
  // does, unless it is expected to be replaced.
  bool OnWorkerStart();
  // For a worker that was killed before it could log its end.
  void OnWorkerSilenced() { worker_logs_ = false; }
  // A known bug's report must stay out of the log. So output is held until the
  // call that may have written it is over, or for a moment.
  void OnWorkerOutput(absl::string_view output, const Channel& channel);
  // The last `report_size` bytes are a finding's, which is not logged here.
  void OnWorkerEnd(size_t report_size);

  Progress Measure(const SearchLog::Effort& effort) const {
    return lines_.Measure(effort);
  }

  void OnSeedsLoaded(const Progress& progress) const;
  void OnSeed(const SearchState::Change& change, bool is_from_file,
              const Progress& progress) const;
  void OnTick(const Progress& progress, bool is_worker_reporting);
  void OnEnd(const Progress& progress, bool has_reached_limit,
             bool is_stop_requested) const;
  // For -print_coverage, unless a worker has printed it.
  bool owes_coverage() const {
    return !worker_logs_ && options_.print_coverage != 0;
  }
  void LogCoverage() const { lines_.Coverage(); }

 private:
  bool LogsEachFind() const {
    return !is_forking_ && !worker_logs_ && options_.verbosity != 0;
  }
  void LogForkLine(const Progress& progress) const;

  const Options& options_;
  const SearchLog lines_;
  const FindingLedger& ledger_;
  const bool is_forking_;
  StatusLine status_line_;
  std::string held_output_;
  uint64_t held_call_ = 0;
  int64_t held_since_micros_ = 0;
  bool worker_logs_ = false;
  uint64_t started_count_ = 0;
  int64_t next_pulse_micros_ = kMicrosPerSecond;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_FLEET_FLEET_LOG_H_
