#ifndef CEREBRO_ENGINE_WATCH_REPRODUCER_H_
#define CEREBRO_ENGINE_WATCH_REPRODUCER_H_

#include <utility>

#include "engine/base/status_macros.h"
#include "engine/watch/remote_target.h"

namespace cerebro {

// The test of whether another input shows the same bug, for all that simplify a
// failing input. It shortens the target's timeout while it lasts.
class Reproducer {
 public:
  // The first input has shown `bug` in `micros`.
  Reproducer(RemoteTarget& target, const Bug& bug, int64_t micros)
      : target_(target), bug_(bug.signature), old_limits_(target.limits()) {
    int64_t& timeout = target.limits().timeout_seconds;
    const int64_t hang = 1 + kHangFactor * micros / kMicrosPerSecond;
    if (bug.signature.kind != "timeout" && (timeout == 0 || timeout > hang))
      timeout = hang;
  }
  ~Reproducer() { target_.limits() = old_limits_; }

  // For a bug that shows only by chance: an input passes if it does so often.
  void set_tries(uint64_t tries) { tries_ = tries; }
  absl::StatusOr<RemoteTarget::Result> Run(absl::string_view input) {
    for (uint64_t tries = 1;; ++tries) {
      absl::StatusOr<RemoteTarget::Result> run = target_.Run(input);
      if (!run.ok() || run->failure || tries >= tries_) return run;
    }
  }

  // Whether `run` shows the bug, and its input does so again in a fresh
  // worker: the one that failed had run other inputs.
  absl::StatusOr<bool> Shows(const RemoteTarget::Result& run) {
    if (!run.failure || !run.bug.signature.IsSameSite(bug_)) return false;
    CEREBRO_ASSIGN_OR_RETURN(again, Run(*run.failure->input));
    return again.failure && again.bug.signature.IsSameSite(bug_);
  }

 private:
  // A candidate that takes this many times longer than the first has hung.
  static constexpr int64_t kHangFactor = 10;

  RemoteTarget& target_;
  const BugSignature bug_;
  const Limits old_limits_;
  uint64_t tries_ = 1;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_WATCH_REPRODUCER_H_
