#ifndef CEREBRO_ENGINE_GTEST_RUN_SANDBOX_H_
#define CEREBRO_ENGINE_GTEST_RUN_SANDBOX_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/gtest/run/failure.h"
#include "engine/watch/remote_target.h"

namespace cerebro::gtest {

// Runs a test's body in child processes, so that nothing it does can end this
// one. An interruption is a cancelled status.
class Sandbox {
 public:
  // Of `options`, the limits count.
  Sandbox(Subject& subject, const Options& options);
  ~Sandbox();

  // These two return nothing if the input passes. The first may run it behind
  // earlier inputs. The second does not count as a run.
  absl::StatusOr<std::optional<Failure>> Run(const Input& input);
  absl::StatusOr<std::optional<Failure>> RunAlone(const Input& input);

  // Whether the input that passed last was skipped.
  bool was_skipped() const { return was_skipped_; }

  // Returns the simplest failure of the same bug that a bounded search finds.
  // `failure` is from RunAlone(), and so is the result.
  Failure Shrink(Failure failure);

  // Runs the whole engine on the test, and passes signals on to it. Returns its
  // exit code. Its output goes to `output`, unless that is -1.
  absl::StatusOr<int> RunEngine(const std::vector<std::string>& arguments,
                                int output);

 private:
  Failure OfAssertion(const Input& input) const;
  Failure OfCrash(const Input& input, const RemoteTarget::Result& result) const;
  // Whether `input` fails as `failure` does, which it then replaces.
  absl::StatusOr<bool> Shows(const Input& input, bool is_alone,
                             Failure& failure);
  Failure Search(Failure failure, bool is_each_alone, int64_t deadline);

  Subject& subject_;
  std::vector<std::string> arguments_;
  std::vector<char*> pointers_;
  int argc_;
  char** argv_;
  const Options options_;
  SignalInbox inbox_;
  const Launcher launcher_;
  Supervisor supervisor_;
  RemoteTarget target_;
  bool was_skipped_ = false;
  int64_t last_micros_ = 0;  // Of RunAlone().
};

// Passes signals on to `child` until it ends. Returns its exit code, or 128 and
// the signal that has ended it. An interruption has one code however it came.
int WaitFor(pid_t child, SignalInbox& inbox);
// Says what such a code means, as in "died of signal 6".
std::string DescribeEnd(int code);

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_RUN_SANDBOX_H_
