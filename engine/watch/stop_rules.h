#ifndef CEREBRO_ENGINE_WATCH_STOP_RULES_H_
#define CEREBRO_ENGINE_WATCH_STOP_RULES_H_

#include <cstdint>
#include <string>

#include "engine/flags/options.h"
#include "engine/process/worker_watch.h"
#include "engine/report/artifacts.h"

namespace cerebro {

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

// Saves and announces a run that was slow.
void SaveSlowUnit(const ArtifactWriter& artifacts,
                  const WorkerWatch::SlowUnit& unit);

// Kills a worker in the middle of a run, and saves that input as a slow unit.
void AbandonRun(WorkerWatch& watch, Channel& channel,
                const ArtifactWriter& artifacts);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_WATCH_STOP_RULES_H_
