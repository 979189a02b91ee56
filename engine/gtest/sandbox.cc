#include "engine/gtest/sandbox.h"

#include <sys/wait.h>

#include <csignal>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "engine/base/files.h"
#include "engine/base/status_macros.h"
#include "engine/base/text.h"
#include "engine/driver/worker_main.h"
#include "engine/flags/flags.h"
#include "engine/gtest/encoding.h"
#include "engine/gtest/shrinker.h"
#include "engine/watch/reproducer.h"

namespace cerebro::gtest {
namespace {

constexpr int kMaxShrinkRuns = 20000;
constexpr int64_t kMaxShrinkMicros = 30 * kMicrosPerSecond;

// What the body prints for each of thousands of inputs would bury the results.
std::vector<std::string> WorkerArguments(std::vector<std::string> flags) {
  flags.insert(flags.begin(), ExecutablePath());
  flags.emplace_back("-close_fd_mask=1");
  return flags;
}

}  // namespace

Sandbox::Sandbox(const Subject& subject, std::vector<std::string> flags)
    : subject_(subject),
      arguments_(WorkerArguments(std::move(flags))),
      pointers_(AsArgv(arguments_)),
      argc_(static_cast<int>(arguments_.size())),
      argv_(pointers_.data()),
      options_(ParseFlags(arguments_)->options),
      launcher_(inbox_, CurrentDirectory()),
      supervisor_(WorkerMainOf({&argc_, &argv_, Subject::Target}), options_,
                  inbox_, launcher_,
                  /*must_restart=*/false),
      target_(supervisor_, RemoteTarget::Manner::kQuiet) {}

Sandbox::~Sandbox() {
  // A worker that exits by itself writes its coverage profile.
  target_.Finish().IgnoreError();
  inbox_.Restore();
}

absl::StatusOr<std::optional<Failure>> Sandbox::Run(absl::string_view input) {
  subject_.TakeAssertion();
  CEREBRO_ASSIGN_OR_RETURN(result, target_.Run(input));
  if (!result.failure) return std::nullopt;
  return Describe(result);
}

Failure Sandbox::Describe(const RemoteTarget::Result& result) const {
  Failure failure = {*result.failure->input, result.bug, {}};
  failure.cause = subject_.TakeAssertion().value_or(Assertion{
      subject_.test().file, subject_.test().line,
      absl::StrCat(result.bug.signature.Title(), "\n", result.bug.report)});
  return failure;
}

Failure Sandbox::Shrink(Failure failure) {
  const int64_t start = NowMicros();
  if (failure.bug.artifact_kind != "timeout") {
    const absl::StatusOr<std::optional<Failure>> again = Run(failure.input);
    // It may have needed what earlier inputs left behind.
    if (!again.ok() || !*again ||
        !(*again)->bug.signature.IsSameSite(failure.bug.signature))
      return failure;
  }
  Reproducer reproducer(target_, failure.bug, NowMicros() - start);
  const Type& type = subject_.arguments();
  failure.input = Encode(type, Decode(type, failure.input));
  int runs = 0;
  gtest::Shrink(type, Decode(type, failure.input), [&](const Value& candidate) {
    if (++runs > kMaxShrinkRuns || NowMicros() - start > kMaxShrinkMicros) {
      return Verdict::kGiveUp;
    }
    subject_.TakeAssertion();
    const auto result = target_.Run(Encode(type, candidate));
    const absl::StatusOr<bool> shows =
        result.ok() ? reproducer.Shows(*result) : result.status();
    if (!shows.ok()) return Verdict::kGiveUp;
    if (*shows) failure = Describe(*result);
    return *shows ? Verdict::kSameBug : Verdict::kNotThatBug;
  });
  return failure;
}

absl::StatusOr<int> Sandbox::RunEngine(
    const std::vector<std::string>& arguments, int output) {
  CEREBRO_ASSIGN_OR_RETURN(child, launcher_.Fork({output, output}, [&] {
    Subject::RunEngine(arguments);
  }));
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    if (const int signal = inbox_.Wait(kMicrosPerSecond)) kill(child, signal);
  }
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

void Report(const Subject& subject, const Failure& failure,
            absl::string_view note) {
  const std::string message =
      absl::StrCat(absl::StripTrailingAsciiWhitespace(failure.cause.message),
                   "\n\n", subject.test().name, " fails for:\n\n",
                   subject.Describe(failure.input), "\n", note);
  subject.framework().add_failure(failure.cause.file.c_str(),
                                  failure.cause.line, message.c_str());
}

}  // namespace cerebro::gtest
