#include "engine/gtest/run/fixture.h"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "absl/strings/str_cat.h"
#include "engine/base/files.h"
#include "engine/gtest/run/helper.h"
#include "engine/gtest/run/sandbox.h"
#include "engine/process/process_info.h"

namespace cerebro::gtest {
namespace {

using Role = Subject::Role;

// Returns false for an interruption.
bool Conclude(const Subject& subject, const absl::Status& status) {
  if (!status.ok() && !absl::IsCancelled(status))
    subject.Fail(absl::StrCat("ERROR: ", status.message()));
  return !absl::IsCancelled(status);
}

void TearDownAfter(Subject& subject, uint64_t runs) {
  if (subject.TearDown() || runs == 0) return;
  subject.Fail(absl::StrCat(
      "That is from the end of the fixture, which ", runs,
      runs == 1 ? " input has" : " inputs have",
      " shared. CEREBRO_FUZZ_TEST_FRESH would find the input that causes it."));
}

void ReplayAndTearDown(Subject& subject, const std::vector<Input>& inputs) {
  const TestSettings& settings = subject.settings();
  subject.board().is_counting = false;
  fflush(nullptr);
  const int out = dup(STDOUT_FILENO);
  dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
  const int64_t deadline = NowMicros() + settings.seconds * kMicrosPerSecond;
  size_t runs = 0;
  for (const Input& input : inputs) {
    if (subject.board().messages.size() > 0 ||
        (settings.seconds > 0 && NowMicros() > deadline))
      break;
    alarm(settings.timeout);
    ++runs;
    if (subject.RunHere(input)) continue;
    const Message cause = {.file = subject.test().file,
                           .line = subject.test().line,
                           .text = "See above."};
    Report(subject, {.input = input, .cause = cause}, kPassesAlone);
  }
  alarm(0);
  fflush(nullptr);
  dup2(out, STDOUT_FILENO);
  TearDownAfter(subject, runs);
}

bool WithFixture(Subject& subject, absl::FunctionRef<bool()> work) {
  subject.SetRole(Role::kCollector);
  const bool goes_on = !subject.SetUp() || work();
  subject.TearDown();
  subject.SetRole(Role::kBystander);
  return goes_on;
}

// Runs `work` in a child that has set the fixture up; a delegate with threads
// is such a child itself. It and the result are false after an interruption.
bool InHost(Subject& subject, absl::FunctionRef<bool()> work) {
  if (subject.restarts()) return WithFixture(subject, work);
  SignalInbox inbox;
  const Launcher launcher(inbox, CurrentDirectory());
  const absl::StatusOr<pid_t> host = launcher.Fork({}, [&] {
    const bool goes_on = WithFixture(subject, work);
    fflush(nullptr);
    _exit(goes_on ? 0 : ExitStatus::Interrupted().value());
  });
  const int code = host.ok() ? WaitFor(*host, inbox) : 0;
  inbox.Restore();
  if (code == ExitStatus::Interrupted().value()) return false;
  if (code != 0) {
    subject.Fail(absl::StrCat(
        "The process of the shared fixture ", DescribeEnd(code),
        " in SetUp(), in TearDown(), or with inputs that pass alone; see "
        "above."));
  }
  return Conclude(subject, host.status());
}

}  // namespace

bool RunWithFixture(Subject& subject, Mode mode) {
  if (!subject.has_workers() || IsRestartedByEngine()) {
    subject.SetRole(Role::kCollector);
    const bool goes_on = !subject.SetUp() || Conclude(subject, mode(nullptr));
    TearDownAfter(subject, subject.board().runs);
    return goes_on;
  }
  if (subject.test().lifetime != internal::FuzzTest::kShared)
    return Conclude(subject, mode(nullptr));

  std::vector<Input> passed;
  const auto replay = [&] {
    ReplayAndTearDown(subject, passed);
    return true;
  };
  bool& has_threads = subject.board().fixture_has_threads;
  const bool goes_on = InHost(subject, [&] {
    has_threads = subject.restarts() || !CanFork();
    if (!has_threads) return Conclude(subject, mode(&passed)) && replay();
    subject.SetRole(Role::kDeaf);
    return true;
  });
  if (!goes_on || !has_threads) return goes_on;
  return Conclude(subject, mode(&passed)) &&
         (subject.board().messages.size() > 0 || InHost(subject, replay));
}

}  // namespace cerebro::gtest
