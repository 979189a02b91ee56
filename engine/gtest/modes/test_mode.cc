// A fuzz test in an ordinary run of its program.

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "engine/base/command.h"
#include "engine/base/files.h"
#include "engine/base/log.h"
#include "engine/base/scratch.h"
#include "engine/base/status_macros.h"
#include "engine/flags/flags.h"
#include "engine/gtest/modes/modes.h"
#include "engine/gtest/modes/saved_files.h"
#include "engine/gtest/modes/starting_inputs.h"
#include "engine/gtest/run/narration.h"
#include "engine/gtest/run/sandbox.h"
#include "engine/gtest/search/sampler.h"
#include "engine/gtest/values/encoding.h"

namespace cerebro::gtest {
namespace {

// With coverage to guide it, the engine makes better use of most of the runs.
constexpr uint32_t kRunsPerGeneratedValue = 20;
// It spends its first runs on studies of a few seeds, which vary little.
constexpr uint32_t kLeastGeneratedValues = 500;
constexpr size_t kMaxLogBytes = size_t{1} << 20;
// The command that keeps a longer input finds it again.
constexpr size_t kMaxBytesInCommand = 256;

class TestRun {
 public:
  TestRun(Subject& subject, const SavedInputs& saved, bool keeps,
          std::vector<Input>* passed)
      : subject_(subject),
        settings_(subject.settings()),
        saved_(saved),
        keeps_(keeps),
        passed_(passed),
        arguments_(EngineDefaults(subject)) {
    arguments_.insert(arguments_.begin() + 1,
                      absl::StrCat("-timeout=", settings_.timeout));
    const Options options = ParseFlags(arguments_)->options;
    max_len_ = options.max_len;
    if (subject.has_workers()) {
      sandbox_.emplace(subject, options);
    } else {
      Log("INFO: %s runs in this process: with no coverage guidance, no "
          "timeout and no shrinking\n",
          subject.name());
    }
  }

  absl::Status Run() {
    CEREBRO_RETURN_IF_ERROR(Replay());
    if (settings_.runs > 0)
      WarnOfUntriedSizes(subject_.name(), subject_.arguments(), max_len_);
    deadline_ = NowMicros() + settings_.seconds * kMicrosPerSecond;
    const bool is_guided = sandbox_ && IsInstrumented();
    const uint32_t blind_runs =
        !is_guided
            ? settings_.runs
            : std::max(settings_.runs / kRunsPerGeneratedValue,
                       std::min(settings_.runs / 2, kLeastGeneratedValues));
    CEREBRO_RETURN_IF_ERROR(TryGenerated(blind_runs));
    if (blind_runs == settings_.runs || IsOver()) return absl::OkStatus();
    return Fuzz(settings_.runs - blind_runs);
  }

 private:
  // Where an input is from.
  struct Origin {
    std::string note = {};  // Empty for one that the search has made.
    std::string path = {};  // A file that holds it.
    bool is_kept = false;   // Someone has chosen it, so it is not shrunk.
  };

  bool IsOver() const {
    return !bugs_.empty() || (settings_.seconds > 0 && NowMicros() > deadline_);
  }

  absl::Status Replay() {
    CEREBRO_ASSIGN_OR_RETURN(examples, subject_.Examples());
    for (size_t i = 0; i < examples.size(); ++i) {
      CEREBRO_RETURN_IF_ERROR(Try(
          examples[i],
          {absl::StrCat("That is example ",
                        examples[i].example > 0 ? examples[i].example : i + 1,
                        "."),
           "", true}));
    }
    CEREBRO_ASSIGN_OR_RETURN(files, saved_.Files());
    for (const SavedInputs::Entry& file : files) {
      CEREBRO_ASSIGN_OR_RETURN(input, OpenFile(subject_, file.path));
      if (file.is_finding) {
        const absl::Status status = CheckSignature(subject_, file.path, input);
        if (!status.ok() && !absl::IsNotFound(status)) return status;
      }
      CEREBRO_RETURN_IF_ERROR(Try(
          input,
          {absl::StrCat(file.is_finding ? "That is saved in " : "That is from ",
                        Printable(file.path)),
           file.path, file.is_finding}));
    }
    CEREBRO_ASSIGN_OR_RETURN(paths, ListSeeds(subject_));
    for (const std::string& path : paths) {
      CEREBRO_ASSIGN_OR_RETURN(seed, ReadSeed(subject_, path));
      const bool is_file = seed.bytes.size() == FileSize(path) &&
                           subject_.arguments().parts.size() == 1;
      CEREBRO_RETURN_IF_ERROR(
          Try(seed, {absl::StrCat("That is from the seed ", Printable(path)),
                     is_file ? path : ""}));
    }
    for (std::string& input : SeededInputs(subject_.arguments()))
      CEREBRO_RETURN_IF_ERROR(
          Try({std::move(input)}, {"That is from the seed of a domain"}));
    return absl::OkStatus();
  }

  absl::Status Try(const Input& input, const Origin& origin) {
    if (!sandbox_) {
      TryInThisProcess(input, origin);
      return absl::OkStatus();
    }
    CEREBRO_ASSIGN_OR_RETURN(failure, sandbox_->Run(input));
    if (!failure && passed_ != nullptr) passed_->push_back(input);
    if (!failure || !AddIfNew(bugs_, failure->signature))
      return absl::OkStatus();
    // A timeout is too slow to try again.
    if (failure->artifact_kind != "timeout") {
      CEREBRO_ASSIGN_OR_RETURN(alone, sandbox_->RunAlone(input));
      if (!alone) {
        Report(subject_, *failure,
               absl::StrCat(origin.note, origin.note.empty() ? "" : "\n",
                            kPassesAlone),
               origin.path);
        return absl::OkStatus();
      }
      failure = std::move(alone);
    }
    if (!origin.is_kept) return ReportNew(*std::move(failure), origin.note);
    Report(subject_, *failure, origin.note, origin.path);
    return absl::OkStatus();
  }

  absl::Status ReportNew(Failure found, std::string note = "") {
    const Failure failure = sandbox_->Shrink(std::move(found));
    if (keeps_) {
      CEREBRO_ASSIGN_OR_RETURN(
          path,
          SaveFinding(subject_, saved_, failure.artifact_kind, failure.input));
      Report(subject_, failure, NoteOfSaving(path), path);
      return absl::OkStatus();
    }
    if (note.empty())
      note = absl::StrCat("That was found with CEREBRO_FUZZ_SEED=",
                          settings_.seed);
    const std::string example =
        Narrate(subject_, failure.input, Listing::kAsExample).text;
    Report(subject_, failure,
           absl::StrCat(note, ". To keep it, run:\n  ", KeepCommand(failure),
                        example.empty() ? "" : "\nOr add:\n",
                        absl::StripTrailingAsciiWhitespace(example)));
    return absl::OkStatus();
  }

  std::string KeepCommand(const Failure& failure) const {
    const std::string program = ShellWord(ExecutablePath());
    if (failure.input.bytes.size() <= kMaxBytesInCommand &&
        failure.artifact_kind == "crash") {
      return absl::StrCat(
          program, " ", ShellWord("--fuzz=" + subject_.name()),
          " --fuzz_input=", absl::BytesToHexString(failure.input.bytes),
          " --fuzz_keep");
    }
    return absl::StrCat("CEREBRO_FUZZ_SEED=", settings_.seed,
                        " CEREBRO_FUZZ_RUNS=", settings_.runs, " ", program,
                        " ", ShellWord("--gtest_filter=" + subject_.name()),
                        " --fuzz_keep");
  }

  void TryInThisProcess(const Input& input, const Origin& origin) {
    if (!bugs_.empty() || subject_.RunHere(input)) return;
    bugs_.emplace_back();
    const internal::FuzzTest& test = subject_.test();
    Report(
        subject_,
        {.input = input,
         .cause = {.file = test.file, .line = test.line, .text = "See above."}},
        absl::StrCat(origin.note, origin.note.empty() ? "" : "\n",
                     "It ran in this process, behind any earlier inputs."),
        origin.path);
  }

  absl::Status TryGenerated(uint32_t count) {
    const Type& type = subject_.arguments();
    // The engine is going to have the seed itself.
    Random random(~uint64_t{settings_.seed});
    Sampler sampler(type);
    for (uint32_t i = 0; i < count && !IsOver(); ++i) {
      std::string input =
          i == 0 ? Encode(type, Least(type)) : sampler.Next(random);
      if (max_len_ > 0) input.resize(std::min(input.size(), max_len_));
      CEREBRO_RETURN_IF_ERROR(Try({std::move(input)}, {}));
    }
    return absl::OkStatus();
  }

  absl::Status Fuzz(uint32_t runs) {
    const Scratch scratch;
    CEREBRO_RETURN_IF_ERROR(scratch.status());
    const std::string corpus = JoinPath(scratch.path(), "corpus");
    const std::string finding = JoinPath(scratch.path(), "finding");
    const std::string log = JoinPath(scratch.path(), "log");
    CEREBRO_RETURN_IF_ERROR(CreateDirectories(corpus));
    CEREBRO_RETURN_IF_ERROR(
        ForEachStartingInput(subject_, saved_, /*takes_findings=*/false,
                             [&](const std::string& input) {
                               return SaveInput(corpus, "", input).status();
                             }));
    const std::vector<std::string> folders =
        ReadableFolders(subject_, saved_, /*takes_findings=*/false);
    arguments_.insert(
        arguments_.end(),
        {absl::StrCat("-runs=", runs), absl::StrCat("-seed=", settings_.seed),
         absl::StrCat("-max_total_time=", settings_.seconds), "-reload=0",
         "-fork=0", "-jobs=0", "-keep_going=0", "-replay_findings=0",
         "-print_funcs=0", "-verbosity=0", "-close_fd_mask=1",
         "-exact_artifact_path=" + finding, corpus});
    arguments_.insert(arguments_.end(), folders.begin(), folders.end());
    const int output =
        open(log.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (output < 0) return SystemError("cannot create", log);
    subject_.board().is_searching = true;
    const absl::StatusOr<int> exit_code =
        sandbox_->RunEngine(arguments_, output);
    close(output);
    CEREBRO_RETURN_IF_ERROR(exit_code.status());
    if (*exit_code == 0) return AddFiles(corpus, passed_);
    if (*exit_code == ExitStatus::Interrupted().value())
      return absl::CancelledError();

    std::string message = absl::StrCat("the engine ended with ", *exit_code);
    if (const auto bytes = ReadFile(finding, kMaxInputSize); bytes.ok()) {
      CEREBRO_ASSIGN_OR_RETURN(failure, sandbox_->RunAlone({*bytes}));
      if (failure) return ReportNew(*std::move(failure));
      absl::StrAppend(&message, " for:\n\n",
                      Narrate(subject_, {*bytes}, Listing::kForFailure).text,
                      "\n", kPassesAlone);
    }
    return absl::AbortedError(absl::StrCat(
        message, "\n", ReadFileStart(log, kMaxLogBytes).value_or("")));
  }

  Subject& subject_;
  const TestSettings& settings_;
  const SavedInputs& saved_;
  const bool keeps_;
  std::vector<Input>* const passed_;
  size_t max_len_;
  std::vector<std::string> arguments_;
  std::optional<Sandbox> sandbox_;
  std::vector<BugSignature> bugs_;
  int64_t deadline_ = 0;
};

}  // namespace

absl::Status RunAsTest(Subject& subject, const CommandLine& line,
                       std::vector<Input>* passed) {
  CEREBRO_ASSIGN_OR_RETURN(
      saved, SavedInputs::Of(subject.test(), subject.versions().lowest()));
  if (!saved.is_reachable()) {
    Log("WARNING: nothing is replayed, as '%s' is out of reach; set "
        "CEREBRO_FUZZ_DATA_DIR\n",
        Printable(saved.findings()));
  }
  return TestRun(subject, saved, line.keeps, passed).Run();
}

}  // namespace cerebro::gtest
