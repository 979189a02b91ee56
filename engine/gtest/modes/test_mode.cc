// A fuzz test in an ordinary run of its program.

#include <fcntl.h>
#include <unistd.h>

#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "engine/base/files.h"
#include "engine/base/log.h"
#include "engine/base/scratch.h"
#include "engine/base/status_macros.h"
#include "engine/flags/flags.h"
#include "engine/gtest/modes/modes.h"
#include "engine/gtest/modes/signing.h"
#include "engine/gtest/modes/starting_inputs.h"
#include "engine/gtest/run/narration.h"
#include "engine/gtest/run/sandbox.h"
#include "engine/gtest/values/encoding.h"
#include "engine/gtest/values/generator.h"
#include "engine/process/process_info.h"

namespace cerebro::gtest {
namespace {

// With coverage to guide it, the engine makes better use of most of the runs.
constexpr uint32_t kRunsPerGeneratedValue = 20;
constexpr size_t kMaxLogBytes = size_t{1} << 20;

class TestRun {
 public:
  TestRun(Subject& subject, const SavedInputs& saved,
          std::vector<Input>* passed)
      : subject_(subject),
        settings_(subject.settings()),
        saved_(saved),
        passed_(passed),
        arguments_(EngineDefaults(subject)) {
    arguments_.insert(arguments_.begin() + 1,
                      absl::StrCat("-timeout=", settings_.timeout));
    if (CanFork()) {
      sandbox_.emplace(subject, ParseFlags(arguments_)->options);
    } else {
      Log("INFO: %s runs in this process, which has threads or a debugger: "
          "with no coverage guidance, and no shrinking\n",
          subject.name());
    }
  }

  absl::Status Run() {
    CEREBRO_RETURN_IF_ERROR(Replay());
    deadline_ = NowMicros() + settings_.seconds * kMicrosPerSecond;
    const bool is_guided = sandbox_ && IsInstrumented();
    const uint32_t blind_runs =
        settings_.runs / (is_guided ? kRunsPerGeneratedValue : 1);
    CEREBRO_RETURN_IF_ERROR(TryGenerated(blind_runs));
    if (blind_runs == settings_.runs || IsOver()) return absl::OkStatus();
    return Fuzz(settings_.runs - blind_runs);
  }

 private:
  bool IsOver() const {
    return !bugs_.empty() || (settings_.seconds > 0 && NowMicros() > deadline_);
  }

  absl::Status Replay() {
    CEREBRO_ASSIGN_OR_RETURN(examples, subject_.Examples());
    for (size_t i = 0; i < examples.size(); ++i) {
      CEREBRO_RETURN_IF_ERROR(
          Try(examples[i], absl::StrCat("That is example ", i + 1, ".")));
    }
    CEREBRO_ASSIGN_OR_RETURN(files, saved_.Files());
    for (const SavedInputs::Entry& file : files) {
      CEREBRO_ASSIGN_OR_RETURN(bytes, ReadFile(file.path, kMaxInputSize));
      const Input input = {std::move(bytes), file.version};
      if (file.is_finding) {
        const absl::Status status = CheckSignature(subject_, file.path, input);
        if (!status.ok() && !absl::IsNotFound(status)) return status;
      }
      CEREBRO_RETURN_IF_ERROR(
          Try(input, absl::StrCat("That is saved in ", Printable(file.path)),
              file.path));
    }
    CEREBRO_ASSIGN_OR_RETURN(paths, ListSeeds(subject_));
    for (const std::string& path : paths) {
      CEREBRO_ASSIGN_OR_RETURN(seed, ReadSeed(subject_, path));
      const bool is_file = seed.bytes.size() == FileSize(path) &&
                           subject_.arguments().parts.size() == 1;
      CEREBRO_RETURN_IF_ERROR(
          Try(seed, absl::StrCat("That is from the seed ", Printable(path)),
              is_file ? path : ""));
    }
    return absl::OkStatus();
  }

  // `origin` says where the input is kept. One that has none is new, and is
  // shrunk if it fails.
  absl::Status Try(const Input& input, const std::string& origin = "",
                   const std::string& path = "") {
    if (!sandbox_) {
      TryInThisProcess(input, origin, path);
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
               absl::StrCat(origin, origin.empty() ? "" : "\n", kPassesAlone),
               path);
        return absl::OkStatus();
      }
      failure = std::move(alone);
    }
    if (origin.empty()) {
      ReportNew(sandbox_->Shrink(*std::move(failure)));
    } else {
      Report(subject_, *failure, origin, path);
    }
    return absl::OkStatus();
  }

  void ReportNew(const Failure& failure) {
    const std::string example =
        Narrate(subject_, failure.input, Listing::kAsExample).text;
    Report(
        subject_, failure,
        absl::StrCat("That was found with CEREBRO_FUZZ_SEED=", settings_.seed,
                     ". To keep it, run with --fuzz=", subject_.name(),
                     example.empty() ? "" : ", or add:\n",
                     absl::StripTrailingAsciiWhitespace(example)));
  }

  void TryInThisProcess(const Input& input, const std::string& origin,
                        const std::string& path) {
    if (!bugs_.empty() || subject_.RunHere(input)) return;
    bugs_.emplace_back();
    const internal::FuzzTest& test = subject_.test();
    Report(
        subject_,
        {.input = input,
         .cause = {.file = test.file, .line = test.line, .text = "See above."}},
        absl::StrCat(origin, origin.empty() ? "" : "\n",
                     "It ran in this process, behind any earlier inputs."),
        path);
  }

  absl::Status TryGenerated(uint32_t count) {
    const Type& type = subject_.arguments();
    Random random(settings_.seed);
    for (uint32_t i = 0; i < count && !IsOver(); ++i) {
      CEREBRO_RETURN_IF_ERROR(
          Try({Encode(type, i == 0 ? Least(type) : Generate(type, random))}));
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
    CEREBRO_ASSIGN_OR_RETURN(folders, PrepareCorpus(subject_, saved_, corpus,
                                                    /*takes_findings=*/false));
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
      if (failure) {
        ReportNew(sandbox_->Shrink(*std::move(failure)));
        return absl::OkStatus();
      }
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
  std::vector<Input>* const passed_;
  std::vector<std::string> arguments_;
  std::optional<Sandbox> sandbox_;
  std::vector<BugSignature> bugs_;
  int64_t deadline_ = 0;
};

}  // namespace

absl::Status RunAsTest(Subject& subject, std::vector<Input>* passed) {
  CEREBRO_ASSIGN_OR_RETURN(
      saved, SavedInputs::Of(subject.test(), subject.types().version()));
  if (!saved.is_reachable()) {
    Log("WARNING: nothing is replayed, as '%s' is out of reach; set "
        "CEREBRO_FUZZ_DATA_DIR\n",
        Printable(saved.findings()));
  }
  return TestRun(subject, saved, passed).Run();
}

}  // namespace cerebro::gtest
