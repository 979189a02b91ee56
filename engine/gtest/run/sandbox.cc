#include "engine/gtest/run/sandbox.h"

#include <sys/wait.h>

#include <csignal>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "engine/base/files.h"
#include "engine/base/status_macros.h"
#include "engine/base/text.h"
#include "engine/driver/worker_main.h"
#include "engine/flags/flags.h"
#include "engine/gtest/run/argument_format.h"
#include "engine/gtest/run/narration.h"
#include "engine/gtest/shrink/shrinker.h"
#include "engine/gtest/values/encoding.h"
#include "engine/watch/reproducer.h"

namespace cerebro::gtest {
namespace {

constexpr int kMaxShrinkRuns = 100000;
constexpr int64_t kMaxShrinkMicros = 30 * kMicrosPerSecond;
constexpr int kShownLines = 20;

// What the body prints for each of thousands of inputs would bury the results.
std::vector<std::string> WorkerArguments(const Options& options) {
  return {ExecutablePath(),
          absl::StrCat("-timeout=", options.limits().timeout_seconds),
          absl::StrCat("-rss_limit_mb=", options.rss_limit_mb),
          absl::StrCat("-malloc_limit_mb=", options.malloc_limit_mb),
          absl::StrCat("-detect_leaks=", options.detect_leaks),
          "-close_fd_mask=1"};
}

}  // namespace

Sandbox::Sandbox(Subject& subject, const Options& options)
    : subject_(subject),
      arguments_(WorkerArguments(options)),
      pointers_(AsArgv(arguments_)),
      argc_(static_cast<int>(arguments_.size())),
      argv_(pointers_.data()),
      options_(ParseFlags(arguments_)->options),
      launcher_(inbox_, CurrentDirectory()),
      supervisor_(
          WorkerMainOf({&argc_, &argv_, Subject::Target, nullptr,
                        Subject::PrepareWorker, nullptr, subject.test().file}),
          options_, inbox_, launcher_, subject.restarts()),
      target_(supervisor_, RemoteTarget::Manner::kQuiet) {
  subject.board().SetArguments(arguments_);
}

Sandbox::~Sandbox() {
  // A worker that exits by itself writes its coverage profile.
  const bool was_interrupted = supervisor_.is_interrupted();
  target_.Finish().IgnoreError();
  inbox_.Restore();
  // Nobody else is going to hear of one that came just now.
  if (!was_interrupted && supervisor_.is_interrupted()) raise(SIGINT);
}

absl::StatusOr<std::optional<Failure>> Sandbox::Run(const Input& input) {
  Board& board = subject_.board();
  board.assertion.Clear();
  board.is_soft = true;
  board.example = input.example;
  const absl::StatusOr<RemoteTarget::Result> result = target_.Run(input.bytes);
  board.is_soft = false;
  board.example = 0;
  CEREBRO_RETURN_IF_ERROR(result.status());
  if (board.assertion.size() > 0) return OfAssertion(input);
  if (result->failure) return OfCrash(input, *result);
  was_skipped_ = !result->accepted;
  return std::nullopt;
}

absl::StatusOr<std::optional<Failure>> Sandbox::RunAlone(const Input& input) {
  const int64_t start = NowMicros();
  const bool is_counting = std::exchange(subject_.board().is_counting, false);
  target_.DropWorker();
  absl::StatusOr<std::optional<Failure>> failure = Run(input);
  if (failure.ok() && *failure) target_.DropWorker();
  subject_.board().is_counting = is_counting;
  last_micros_ = NowMicros() - start;
  return failure;
}

// A helper's assertion is another bug for each line of the body that calls it.
// GoogleMock gives no place for a call that was not expected.
Failure Sandbox::OfAssertion(const Input& input) const {
  Failure failure = {input};
  const Message& cause = failure.cause = subject_.board().assertion.Read()[0];
  failure.signature.kind = "assertion";
  failure.signature.cause = absl::StrCat(
      cause.file, ":", cause.line, " ", subject_.board().assertion_caller,
      cause.file.empty() ? cause.text.substr(0, cause.text.find('(')) : "");
  return failure;
}

Failure Sandbox::OfCrash(const Input& input,
                         const RemoteTarget::Result& result) const {
  const FailureText text = SplitFailure(*result.failure, result.output);
  const absl::string_view before =
      absl::string_view(result.output)
          .substr(0,
                  result.output.size() - text.head.size() - text.body.size());
  size_t start = before.size();
  for (int lines = 0; start > 1 && lines < kShownLines; ++lines)
    start = before.rfind('\n', start - 2) + 1;
  const std::string& report = result.bug.report;
  return {input,
          result.bug.signature,
          result.bug.artifact_kind,
          {.file = subject_.test().file,
           .line = subject_.test().line,
           .text = absl::StrCat(before.substr(start),
                                result.bug.signature.Title())},
          absl::StartsWith(report, text.message)
              ? report.substr(text.message.size())
              : report};
}

absl::StatusOr<bool> Sandbox::Shows(const Input& input, bool is_alone,
                                    Failure& failure) {
  CEREBRO_ASSIGN_OR_RETURN(other, is_alone ? RunAlone(input) : Run(input));
  if (!other || !other->signature.IsSameSite(failure.signature)) return false;
  failure = *std::move(other);
  return true;
}

Failure Sandbox::Search(Failure failure, bool is_each_alone, int64_t deadline) {
  const Type& type = subject_.arguments();
  int runs = 0;
  const auto judge = [&](const Value& candidate) {
    if (++runs > kMaxShrinkRuns || NowMicros() > deadline)
      return Verdict::kGiveUp;
    const absl::StatusOr<bool> shows = Shows(
        {absl::StrCat(Encode(type, candidate), TrailerOf(failure.input.bytes))},
        is_each_alone, failure);
    return !shows.ok() ? Verdict::kGiveUp
           : *shows    ? Verdict::kSameBug
                       : Verdict::kNotThatBug;
  };
  // A drawn number may have been folded into its range, and only shrinks well
  // once it stands as it was taken. A long fill waits until its size has
  // shrunk.
  const bool has_pools =
      AnyPart(type, [](const Type& it) { return it.is_pool(); });
  const auto settle = [&](size_t most_growth) {
    if (!has_pools) return false;
    const std::string settled =
        Narrate(subject_, failure.input, Listing::kAsExample).settled_bytes;
    return settled != failure.input.body() &&
           settled.size() <= failure.input.bytes.size() + most_growth &&
           judge(Decode(type, settled)) == Verdict::kSameBug;
  };
  constexpr int kMaxRounds = 4;
  constexpr size_t kShortFill = 4096;
  constexpr size_t kLongFill = 256 << 10;
  settle(kShortFill);
  for (int round = 0; round == 0 || (settle(kLongFill) && round < kMaxRounds);
       ++round)
    gtest::Shrink(type, subject_.Decode(failure.input), judge);
  return failure;
}

Failure Sandbox::Shrink(Failure failure) {
  if (failure.input.example > 0 ||
      HasTrailer(failure.input.bytes, Trailer::kGrowth))
    return failure;
  const Reproducer shorter_timeout(
      target_, {failure.signature, failure.artifact_kind, ""}, last_micros_);
  const bool is_counting = std::exchange(subject_.board().is_counting, false);
  // Candidates share a worker, which is many times faster. If the result then
  // does not fail alone, the test keeps state, and each gets its own.
  const Failure least =
      Search(failure, /*is_each_alone=*/false, NowMicros() + kMaxShrinkMicros);
  if (least.input.bytes != failure.input.bytes &&
      !Shows(least.input, /*is_alone=*/true, failure).value_or(true)) {
    failure = Search(std::move(failure), /*is_each_alone=*/true,
                     NowMicros() + kMaxShrinkMicros);
  }
  subject_.board().is_counting = is_counting;
  return failure;
}

absl::StatusOr<int> Sandbox::RunEngine(
    const std::vector<std::string>& arguments, int output) {
  subject_.board().SetArguments(arguments);
  CEREBRO_ASSIGN_OR_RETURN(child, launcher_.Fork({output, output}, [&] {
    BecomeEngine(subject_, arguments);
  }));
  const int code = WaitFor(child, inbox_);
  subject_.board().SetArguments(arguments_);
  return code;
}

int WaitFor(pid_t child, SignalInbox& inbox) {
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    if (const int signal = inbox.Wait(kMicrosPerSecond)) kill(child, signal);
  }
  if (!WIFSIGNALED(status)) return WEXITSTATUS(status);
  const int signal = WTERMSIG(status);
  return signal == SIGINT || signal == SIGTERM
             ? ExitStatus::Interrupted().value()
             : 128 + signal;
}

std::string DescribeEnd(int code) {
  return code == 128 + SIGALRM ? "hung"
         : code > 128          ? absl::StrCat("died of signal ", code - 128)
                               : absl::StrCat("exited with ", code);
}

}  // namespace cerebro::gtest
