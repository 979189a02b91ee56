#include "engine/gtest/schedule/test_scheduler.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <set>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "engine/base/files.h"
#include "engine/base/log.h"
#include "engine/base/scratch.h"
#include "engine/base/status_macros.h"
#include "engine/flags/flags.h"
#include "engine/gtest/data/saved_inputs.h"
#include "engine/gtest/run/helper.h"
#include "engine/gtest/run/sandbox.h"
#include "engine/gtest/schedule/results.h"
#include "engine/gtest/schedule/time_shares.h"

namespace cerebro::gtest {
namespace {

using Outcome = TimeShares::Outcome;

constexpr size_t kMaxLogBytes = size_t{256} << 20;
constexpr size_t kShownLogBytes = size_t{16} << 10;

absl::Status CheckFlags(const Options& options) {
  if (options.max_total_time > 0) {
    return absl::InvalidArgumentError(
        "--fuzz_for sets the time; drop -max_total_time");
  }
  if (!options.paths.empty() || !options.exact_artifact_path.empty() ||
      options.merge + options.set_cover_merge + options.minimize_crash +
              options.cleanse_crash + options.regress + options.jobs +
              options.help >
          0) {
    return absl::InvalidArgumentError(
        "paths, -exact_artifact_path, -jobs and the engine's other modes are "
        "for one test; use --fuzz=NAME without --fuzz_for. -fork=N uses more "
        "cores, and CEREBRO_FUZZ_SETTINGS gives a test its seeds");
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string> XmlPath(absl::string_view flag) {
  const std::string name = NameOf(ExecutablePath()) + ".fuzz.xml";
  if (flag.empty() || flag == "xml") return AbsolutePath(name);
  if (!absl::ConsumePrefix(&flag, "xml:")) {
    return absl::InvalidArgumentError(
        "--fuzz_for writes only XML; use --gtest_output=xml:PATH");
  }
  std::string path = AbsolutePath(
      absl::EndsWith(flag, "/") ? JoinPath(flag, name) : std::string{flag});
  CEREBRO_RETURN_IF_ERROR(CreateDirectories(DirectoryOf(path)));
  return path;
}

class TestScheduler {
 public:
  TestScheduler(const std::vector<const internal::FuzzTest*>& tests,
                const CommandLine& line, const Options& options)
      : line_(line), options_(options), launcher_(inbox_, CurrentDirectory()) {
    for (const internal::FuzzTest* test : tests) results_.push_back({test});
  }
  ~TestScheduler() { inbox_.Restore(); }

  absl::Status Fuzz(int64_t seconds) {
    if (static_cast<size_t>(seconds) < results_.size()) {
      Log("WARNING: each test gets at least a second, so this takes %d s\n",
          results_.size());
    }
    const int64_t end = NowMicros() + seconds * kMicrosPerSecond;
    TimeShares shares(results_.size(), seconds);
    while (const auto slice = shares.Next(SecondsBetween(NowMicros(), end))) {
      TestResult& result = results_[slice->test];
      Log("INFO: fuzzing %s for %d s\n", FullName(*result.test),
          slice->seconds);
      CEREBRO_ASSIGN_OR_RETURN(outcome, RunSlice(result, slice->seconds));
      if (is_interrupted_) break;
      shares.Note(*slice, outcome);
    }
    return absl::OkStatus();
  }

  absl::Status Prune() {
    for (TestResult& result : results_) {
      if (is_interrupted_ || !result.failures.empty()) continue;
      TestResult apart = {result.test};
      CEREBRO_RETURN_IF_ERROR(RunChild(apart, {"--fuzz_prune"}).status());
      result.failures = std::move(apart.failures);
    }
    return absl::OkStatus();
  }

  void PrintFailures() const {
    for (const TestResult& result : results_) {
      for (const Message& failure : result.failures) {
        absl::PrintF("\n%s:%d: Failure\n%s\n", failure.file, failure.line,
                     failure.text);
      }
    }
  }

  const std::vector<TestResult>& results() const { return results_; }
  int exit_code() const {
    return exit_code_ == 0 && is_interrupted_
               ? ExitStatus::Interrupted().value()
               : exit_code_;
  }

 private:
  static double SecondsBetween(int64_t start, int64_t end) {
    return static_cast<double>(end - start) / kMicrosPerSecond;
  }

  absl::StatusOr<Outcome> RunSlice(TestResult& result, int64_t seconds) {
    std::vector<std::string> flags = {
        absl::StrCat("-max_total_time=", seconds)};
    // With the same seed, a later slice would repeat the first.
    if (options_.seed != 0) {
      flags.push_back(absl::StrCat(
          "-seed=", static_cast<uint32_t>(options_.seed +
                                          (result.seconds > 0) * ++slices_)));
    }
    if (!options_.run_dir.empty()) {
      flags.push_back("-run_dir=" +
                      JoinPath(options_.run_dir, FolderName(*result.test)));
    }
    const int64_t start = NowMicros();
    CEREBRO_ASSIGN_OR_RETURN(log, RunChild(result, flags));
    const double taken = SecondsBetween(start, NowMicros());
    const Progress progress = ReadProgress(log);
    result.seconds += taken;
    result.edges = std::max(result.edges, progress.edges);
    result.new_edges += progress.new_edges;
    // One that ends early has met another limit, or was skipped.
    if (!result.failures.empty() || options_.runs >= 0 ||
        taken < static_cast<double>(seconds))
      return Outcome::kIsDone;
    return progress.still_grows ? Outcome::kStillFinds : Outcome::kFindsNothing;
  }

  std::vector<std::string> ArgumentsFor(
      const internal::FuzzTest& test,
      const std::vector<std::string>& flags) const {
    std::vector<std::string> arguments = {
        ExecutablePath(), "--fuzz=" + FullName(test), "-close_fd_mask=1"};
    // One hang must not take the time of all.
    if (const auto settings = TestSettings::Of(test); settings.ok())
      arguments.push_back(absl::StrCat("-timeout=", settings->timeout));
    if (test.is_of_fuzztest) {
      arguments.insert(arguments.end(), line_.from_fuzztest.begin(),
                       line_.from_fuzztest.end());
    }
    for (const auto* more : {&line_.for_engine, &flags, &line_.for_program})
      arguments.insert(arguments.end(), more->begin(), more->end());
    return arguments;
  }

  // Returns its output.
  absl::StatusOr<std::string> RunChild(TestResult& result,
                                       const std::vector<std::string>& flags) {
    CEREBRO_RETURN_IF_ERROR(scratch_.status());
    CEREBRO_ASSIGN_OR_RETURN(
        memory, SharedMemory::Create(sizeof(Board), /*survives_exec=*/true));
    const std::string path = JoinPath(scratch_.path(), "log");
    const int output =
        open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC,
             0600);
    if (output < 0) return SystemError("cannot create", path);
    const std::vector<std::string> arguments =
        ArgumentsFor(*result.test, flags);
    const int descriptor = memory.descriptor();
    const absl::StatusOr<pid_t> child = launcher_.Fork({output, output}, [&] {
      setenv(kBoardVariable, absl::StrCat(descriptor).c_str(), 1);
      RunProgramAgain(arguments);
    });
    close(output);
    CEREBRO_RETURN_IF_ERROR(child.status());
    const int code = WaitFor(*child, inbox_);
    CEREBRO_ASSIGN_OR_RETURN(log, ReadFileStart(path, kMaxLogBytes));
    Note(*static_cast<const Board*>(memory.data()), code, log, result);
    return log;
  }

  void Note(const Board& board, int code, const std::string& log,
            TestResult& result) {
    for (const absl::string_view line : absl::StrSplit(log, '\n')) {
      if ((absl::StartsWith(line, "WARNING: ") ||
           absl::StartsWith(line, "INFO: pruned")) &&
          said_.emplace(line.substr(0, line.find(" skipped "))).second)
        Log("%s\n", line);
    }
    result.runs += board.runs;
    result.skips += board.skips;
    for (Message& message : board.messages.Read()) {
      if (message.result != internal::Result::kSkip)
        result.failures.push_back(std::move(message));
    }
    is_interrupted_ = code == ExitStatus::Interrupted().value();
    if (is_interrupted_) code = result.failures.empty() ? 0 : 1;
    if (code != 0 && result.failures.empty()) {
      result.failures.push_back(
          {.file = result.test->file,
           .line = result.test->line,
           .text = absl::StrCat(
               "The program ended with ", code, ":\n",
               log.substr(log.size() - std::min(log.size(), kShownLogBytes)))});
    }
    if (exit_code_ == 0) exit_code_ = code;
  }

  const CommandLine& line_;
  const Options& options_;
  const Scratch scratch_;
  SignalInbox inbox_;
  const Launcher launcher_;
  std::vector<TestResult> results_;
  std::set<std::string> said_;
  int slices_ = 0;
  int exit_code_ = 0;
  bool is_interrupted_ = false;
};

}  // namespace

absl::StatusOr<int> ScheduleTests(
    const std::vector<const internal::FuzzTest*>& tests,
    const CommandLine& line, const std::string& output_flag) {
  std::vector<std::string> arguments = line.for_engine;
  arguments.insert(arguments.begin(), "");
  CEREBRO_ASSIGN_OR_RETURN(parsed, ParseFlags(arguments));
  CEREBRO_RETURN_IF_ERROR(CheckFlags(parsed.options));
  CEREBRO_ASSIGN_OR_RETURN(xml, XmlPath(output_flag));
  TestScheduler scheduler(tests, line, parsed.options);
  if (line.seconds) CEREBRO_RETURN_IF_ERROR(scheduler.Fuzz(*line.seconds));
  if (line.prunes) CEREBRO_RETURN_IF_ERROR(scheduler.Prune());
  scheduler.PrintFailures();
  if (!line.seconds) return scheduler.exit_code();
  absl::PrintF("\n%s", FormatTable(scheduler.results()));
  CEREBRO_RETURN_IF_ERROR(
      WriteFileAtomically(xml, FormatXml(scheduler.results())));
  absl::PrintF("\nThe results are also in %s\n", Printable(xml));
  return scheduler.exit_code();
}

}  // namespace cerebro::gtest
