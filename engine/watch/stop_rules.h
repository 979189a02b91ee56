#ifndef CEREBRO_ENGINE_WATCH_STOP_RULES_H_
#define CEREBRO_ENGINE_WATCH_STOP_RULES_H_

#include <cstdint>
#include <string>

#include "absl/functional/function_ref.h"
#include "engine/flags/options.h"
#include "engine/process/worker_watch.h"
#include "engine/report/artifacts.h"

namespace cerebro {

// To wait for a hang is worth the time up to this -timeout.
inline constexpr int64_t kShortTimeoutSeconds = 60;
inline bool HasShortTimeout(const Options& options) {
  return options.timeout > 0 && options.timeout <= kShortTimeoutSeconds;
}

// When fuzzing ends by the clock, on a plateau or by -stop_file. For the
// watcher.
class StopRules {
 public:
  // The time starts now, and the path is relative to the current directory.
  explicit StopRules(const Options& options);

  // Stays true once it has been.
  bool IsDue();
  // Meanwhile -max_total_time does not count.
  void Hold(bool is_held) { is_held_ = is_held; }
  void NoteProgress(const Channel& channel);

  // How long a run may take that holds up the end, before it counts as a hang.
  int64_t LastTimeout(const WorkerWatch& watch) const;

 private:
  const int64_t deadline_micros_;
  const std::string stop_file_;
  const int64_t least_last_timeout_;
  const int64_t plateau_seconds_;
  bool is_held_ = false;
  uint64_t features_ = 0;
  int64_t last_find_micros_ = 0;
  bool is_due_ = false;
};

// What a watcher owes a fuzzing worker at each tick.
struct Tending {
  StopRules& rules;
  const ArtifactWriter& artifacts;
  // Gets a failure whose report is still being written: that takes a while,
  // and this process might not live to see its end. May be called repeatedly.
  absl::FunctionRef<void(const Outcome&)> save_early;
};

// Holds the worker to the rules, and saves its slow units.
void Tend(WorkerWatch& watch, const Tending& tending);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_WATCH_STOP_RULES_H_
