#ifndef CEREBRO_ENGINE_REPORT_OUTCOME_LOG_H_
#define CEREBRO_ENGINE_REPORT_OUTCOME_LOG_H_

#include <cstdint>

#include "engine/process/exit_status.h"
#include "engine/process/stage_counts.h"
#include "engine/process/worker_watch.h"

// The watcher's part of the log when a worker has ended.

namespace cerebro {

// Completes the worker's report: the ERROR line if the worker could not write
// it, what else the user should know, and the SUMMARY line.
void LogOutcome(const Outcome& outcome, const Limits& limits);

// Shows a small input as an escaped string.
void LogInput(absl::string_view input);

struct FinalStats {
  uint64_t runs = 0;
  uint64_t new_units = 0;
  int64_t micros = 0;
  int64_t slowest_run_micros = 0;
  uint64_t peak_rss_bytes = 0;
  uint64_t seeds_left = 0;
  bool has_accepted = false;
  bool has_rejected = false;
  StageCounts stages = {};

  // Counts in a worker that has ended.
  void Add(const WorkerWatch& watch, const Channel& channel);
};

// Warns of work that a run which ends in good order has not done.
void LogOmissions(const FinalStats& stats);

void LogFinalStats(const FinalStats& stats);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_REPORT_OUTCOME_LOG_H_
