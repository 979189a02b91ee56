#ifndef CEREBRO_ENGINE_PROCESS_WORKER_WATCH_H_
#define CEREBRO_ENGINE_PROCESS_WORKER_WATCH_H_

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "engine/base/clock.h"
#include "engine/process/channel.h"
#include "engine/process/ending.h"
#include "engine/process/process_info.h"

namespace cerebro {

// How often a watcher looks at its workers.
inline constexpr int64_t kTickMicros = 20 * kMicrosPerMilli;

// The watcher's view of one worker process. It holds the worker to the limits
// from outside, so the target meets no timer, signal or thread of the engine's
// until a limit is passed.
class WorkerWatch {
 public:
  WorkerWatch(pid_t pid, Channel& channel);
  ~WorkerWatch() { Kill(); }
  WorkerWatch(const WorkerWatch&) = delete;
  WorkerWatch& operator=(const WorkerWatch&) = delete;

  void SetLimits(const Limits& limits) { limits_ = limits; }

  // From now on a call that takes this long is a hang, whatever the limits say,
  // and the time counts while the worker is stopped.
  void SetLastTimeout(int64_t seconds) { last_timeout_seconds_ = seconds; }

  // Call at least once a tick. Returns the outcome once the worker has ended.
  std::optional<Outcome> Poll();

  // The outcome so far, while a worker is still writing its report.
  std::optional<Outcome> Preview();

  // Asks the worker to end. Poll() kills it if it is not soon gone, but first
  // leaves it some seconds for a report that it is writing.
  void Interrupt();
  // Ends the worker now. A finding that it was reporting is kept.
  void Kill();
  // Passes on a signal, unless the engine's own handler would get it.
  // Returns whether it did.
  bool Forward(int signal);

  struct SlowUnit {
    std::string input;
    int64_t seconds;
  };
  // Returns a run that has ended and was slower than the limit and all before.
  std::optional<SlowUnit> TakeSlowUnit() {
    return std::exchange(slow_unit_, std::nullopt);
  }

  Channel& channel() const { return channel_; }
  // Whether it has failed, and is telling how.
  bool is_reporting() const;
  bool was_killed() const { return killed_; }
  int64_t call_micros() const { return call_micros_; }  // Of the one in hand.
  int64_t slowest_call_micros() const { return slowest_call_micros_; }
  uint64_t peak_rss_bytes() const { return peak_rss_bytes_; }

 private:
  // Whether a failed worker has had its time to report and exit.
  bool IsOverdue() const;
  bool HasEnded();
  pid_t runner() const;  // The process in which the target is.
  void Tick(int64_t elapsed_micros);
  bool IsPaused(const ProcessState& state) const;
  void CheckMemory(uint64_t rss_bytes);
  void SendVerdictSignal() const;
  void TimeCall(int64_t elapsed_micros);
  void EndCall();
  void PassVerdict(Ending verdict, uint64_t detail);
  Outcome Describe();
  Outcome ReadOutcome();

  const pid_t pid_;
  Channel& channel_;
  Limits limits_;
  std::optional<int64_t> last_timeout_seconds_;
  bool ended_ = false;
  bool killed_ = false;
  int status_ = 0;
  int64_t last_tick_micros_;
  std::optional<int64_t> interrupted_at_micros_;
  bool has_reported_ = false;  // Since then.

  uint64_t timed_call_ = 0;
  int64_t call_micros_ = 0;
  int64_t slowest_call_micros_ = 0;
  std::optional<std::string> slow_input_;
  std::optional<SlowUnit> slow_unit_;

  std::optional<std::string> verdict_input_;
  Phase verdict_phase_ = Phase::kEngine;
  int64_t dying_micros_ = 0;
  int64_t stuck_micros_ = 0;
  uint64_t peak_rss_bytes_ = 0;
  int64_t asked_second_ = 0;  // Of this call, for the worker's memory.
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_PROCESS_WORKER_WATCH_H_
