#ifndef CEREBRO_ENGINE_WATCH_REPRODUCER_H_
#define CEREBRO_ENGINE_WATCH_REPRODUCER_H_

#include <functional>
#include <string>

#include "absl/status/statusor.h"
#include "engine/base/status_macros.h"
#include "engine/watch/remote_target.h"

namespace cerebro {

// The test of whether another input shows the same bug, for all that simplify a
// failing input. It shortens the target's timeout while it lasts.
class Reproducer {
 public:
  using Result = RemoteTarget::Result;
  // Equal for two failures of one bug.
  using BugOf = std::function<std::string(const Result&)>;

  // The first input has shown `bug` in `micros`.
  Reproducer(RemoteTarget& target, BugOf bug_of, std::string bug, bool is_hang,
             int64_t micros)
      : target_(target),
        bug_of_(std::move(bug_of)),
        bug_(std::move(bug)),
        old_limits_(target.limits()) {
    int64_t& timeout = target.limits().timeout_seconds;
    const int64_t hang = 1 + kHangFactor * micros / kMicrosPerSecond;
    if (!is_hang && (timeout == 0 || timeout > hang)) {
      timeout = hang;
    }
  }
  ~Reproducer() { target_.limits() = old_limits_; }

  // Whether `run` shows the bug, and its input does so again in a fresh
  // worker: the one that failed had run other inputs.
  absl::StatusOr<bool> Shows(absl::StatusOr<Result> run) {
    CEREBRO_ASSIGN_OR_RETURN(result, std::move(run));
    if (!result.failure || bug_of_(result) != bug_) return false;
    CEREBRO_ASSIGN_OR_RETURN(again, target_.Run(*result.failure->input));
    return again.failure && bug_of_(again) == bug_;
  }

 private:
  // A candidate that takes this many times longer than the first has hung.
  static constexpr int64_t kHangFactor = 10;

  RemoteTarget& target_;
  const BugOf bug_of_;
  const std::string bug_;
  const Limits old_limits_;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_WATCH_REPRODUCER_H_
