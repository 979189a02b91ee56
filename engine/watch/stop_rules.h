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
inline bool HasShortTimeout(const Options& options) {
  return options.timeout > 0 && options.timeout <= 60;
}

// When fuzzing ends by the clock or by -stop_file. For the watcher.
class StopRules {
 public:
  // The time starts now, and the path is relative to the current directory.
  explicit StopRules(const Options& options);

  // Stays true once it has been.
  bool IsDue();

  // Whether a worker that should have stopped is held up by a run, and is not
  // to be waited for. Under a short -timeout it is, since that may be a
  // finding.
  bool ShouldAbandon(const WorkerWatch& watch) const;

 private:
  const int64_t deadline_micros_;
  const std::string stop_file_;
  const bool waits_for_timeout_;
  int64_t due_since_micros_ = 0;
};

// What a watcher owes a fuzzing worker at each tick.
struct Tending {
  StopRules& rules;
  const ArtifactWriter& artifacts;
  // Gets a failure whose report is still being written: that takes a while,
  // and this process might not live to see its end. May be called repeatedly.
  absl::FunctionRef<void(const Outcome&)> save_early;
};

// Holds the worker to the rules, and saves its slow units. Returns false if it
// had to be killed in the middle of a run, which is then saved as a slow unit.
bool Tend(WorkerWatch& watch, const Tending& tending);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_WATCH_STOP_RULES_H_
