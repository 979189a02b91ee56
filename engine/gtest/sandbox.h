#ifndef CEREBRO_ENGINE_GTEST_SANDBOX_H_
#define CEREBRO_ENGINE_GTEST_SANDBOX_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/gtest/subject.h"
#include "engine/watch/remote_target.h"

namespace cerebro::gtest {

struct Failure {
  std::string input;
  Bug bug;
  // The failed assertion; or else the test's own line and the crash's report.
  Assertion cause;
};

// Runs a test's body in child processes, so that nothing it does can end this
// one. An interruption is a cancelled status.
class Sandbox {
 public:
  // `flags` are valid flags of the engine, of which the limits count.
  Sandbox(const Subject& subject, std::vector<std::string> flags);
  ~Sandbox();

  // Returns nothing if the input passes.
  absl::StatusOr<std::optional<Failure>> Run(absl::string_view input);

  // Returns the simplest failure of the same bug that a bounded search finds.
  Failure Shrink(Failure failure);

  // Runs the whole engine on the test, and passes signals on to it. Returns its
  // exit code. Its output goes to `output`, unless that is -1.
  absl::StatusOr<int> RunEngine(const std::vector<std::string>& arguments,
                                int output);

 private:
  Failure Describe(const RemoteTarget::Result& result) const;

  const Subject& subject_;
  std::vector<std::string> arguments_;
  std::vector<char*> pointers_;
  int argc_;
  char** argv_;
  const Options options_;
  SignalInbox inbox_;
  const Launcher launcher_;
  Supervisor supervisor_;
  RemoteTarget target_;
};

// Makes `failure` a failure of the running test. `note` follows its arguments.
void Report(const Subject& subject, const Failure& failure,
            absl::string_view note);

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_SANDBOX_H_
