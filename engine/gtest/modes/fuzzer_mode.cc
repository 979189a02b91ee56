// A fuzz test under --fuzz.

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <utility>

#include "absl/strings/str_cat.h"
#include "engine/base/files.h"
#include "engine/base/log.h"
#include "engine/base/scratch.h"
#include "engine/base/status_macros.h"
#include "engine/flags/flags.h"
#include "engine/gtest/modes/harvest.h"
#include "engine/gtest/modes/modes.h"
#include "engine/gtest/modes/saved_files.h"
#include "engine/gtest/modes/starting_inputs.h"
#include "engine/gtest/run/argument_format.h"
#include "engine/gtest/run/helper.h"
#include "engine/gtest/run/narration.h"
#include "engine/gtest/search/sampler.h"
#include "engine/run_dir/records.h"

namespace cerebro::gtest {
namespace {

constexpr size_t kMaxHeldBytes = size_t{1} << 20;
// A starting input that takes longer is left for the engine to judge.
constexpr int kSecondsToSift = 2;

// Whether the engine is to work on the given paths rather than search.
bool IsToolRun(const Options& options) {
  return options.help != 0 || options.merge != 0 ||
         options.set_cover_merge != 0 || options.minimize_crash != 0 ||
         options.cleanse_crash != 0 || options.regress != 0 ||
         (!options.paths.empty() &&
          KindOfPath(options.paths[0]) == PathKind::kFile);
}

// Two tests of one program look alike to a run directory.
absl::Status CheckOwner(const std::string& run_dir, const std::string& name) {
  if (run_dir.empty() || !LooksLikeRunDirectory(run_dir))
    return absl::OkStatus();
  std::vector<std::string> problems;
  const CommandLine old = ParseCommandLine(
      ReadRunInfo(run_dir, problems).value_or(RunInfo()).arguments);
  if (old.patterns.empty() || old.patterns.back() == name)
    return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat(
      "'", Printable(run_dir), "' is the run directory of ",
      Printable(old.patterns.back()), "; give each test its own -run_dir"));
}

class FuzzerRun {
 public:
  FuzzerRun(Subject& subject, const SavedInputs& saved, const CommandLine& line,
            const Options& given, std::vector<Input>* passed)
      : subject_(subject),
        board_(subject.board()),
        saved_(saved),
        line_(line),
        given_(given),
        passed_(passed),
        arguments_(EngineDefaults(subject)) {}

  absl::Status Run() {
    if (line_.prunes) return Prune();
    if (!IsToolRun(given_)) return Search();
    if (given_.regress != 0 && given_.paths.empty()) return Regress();
    CEREBRO_RETURN_IF_ERROR(TranslateFiles(subject_, given_.paths));
    for (const std::string& path : given_.paths) {
      if (KindOfPath(path) != PathKind::kFile) continue;
      CEREBRO_ASSIGN_OR_RETURN(input, OpenFile(subject_, path));
      LogText(absl::StrCat(Printable(path), " holds:\n",
                           Narrate(subject_, input, Listing::kForFile).text));
      if (passed_ != nullptr) passed_->push_back(input);
    }
    return RunEngine({}, /*gathers=*/false);
  }

 private:
  absl::Status PrepareFolders() {
    if (!IsInstrumented()) {
      return absl::FailedPreconditionError(
          "--fuzz needs coverage instrumentation, and this program has none. "
          "Build it with cerebro_add_fuzz_test or cerebro-c++");
    }
    for (const std::string& folder : {saved_.corpus(), saved_.findings()}) {
      if (absl::Status status = CreateDirectories(folder); !status.ok()) {
        return absl::FailedPreconditionError(absl::StrCat(
            status.message(), "; CEREBRO_FUZZ_DATA_DIR names another place"));
      }
    }
    arguments_.push_back("-artifact_prefix=" + saved_.findings() + "/");
    return absl::OkStatus();
  }

  // Findings with no signature get one. What the engine cannot be given is run
  // here.
  absl::Status CheckKnownInputs() {
    CEREBRO_ASSIGN_OR_RETURN(inputs, subject_.Examples());
    std::erase_if(inputs, [](const Input& it) { return it.example == 0; });
    CEREBRO_ASSIGN_OR_RETURN(files, saved_.Files());
    for (const SavedInputs::Entry& file : files) {
      if (!file.is_finding) continue;
      CEREBRO_ASSIGN_OR_RETURN(input, OpenFile(subject_, file.path));
      const absl::Status status = CheckSignature(subject_, file.path, input);
      CEREBRO_RETURN_IF_ERROR(
          absl::IsNotFound(status) ? Sign(subject_, file.path, input) : status);
    }
    if (inputs.empty() || !subject_.has_workers()) return absl::OkStatus();
    Sandbox sandbox(subject_, given_);
    for (const Input& input : inputs) {
      CEREBRO_ASSIGN_OR_RETURN(failure, sandbox.Run(input));
      if (!failure) continue;
      Report(subject_, *failure,
             absl::StrCat("That is example ", input.example, "."));
      board_.exit_code = given_.exit_codes().error;
    }
    return absl::OkStatus();
  }

  // Those that the test skips are not saved.
  absl::Status SaveStartingInputs(const std::string& corpus) {
    Options limits = given_;
    limits.timeout = kSecondsToSift;
    std::optional<Sandbox> sandbox;
    if (subject_.has_workers()) sandbox.emplace(subject_, limits);
    board_.is_counting = false;
    const absl::Status status = ForEachStartingInput(
        subject_, saved_, /*takes_findings=*/true,
        [&](const std::string& input) -> absl::Status {
          if (KindOfPath(JoinPath(corpus, Sha1(input))) == PathKind::kFile)
            return absl::OkStatus();
          if (sandbox) {
            CEREBRO_ASSIGN_OR_RETURN(failure, sandbox->Run({input}));
            if (!failure && sandbox->was_skipped()) return absl::OkStatus();
            // The run is going to end at this one.
            if (failure &&
                (given_.keep_going == 0 || failure->artifact_kind == "timeout"))
              sandbox.reset();
          }
          return SaveInput(corpus, "", input).status();
        });
    board_.is_counting = true;
    return status;
  }

  absl::Status Search() {
    CEREBRO_RETURN_IF_ERROR(CheckOwner(given_.run_dir, subject_.name()));
    CEREBRO_RETURN_IF_ERROR(PrepareFolders());
    // The user's first folder is the one that is written.
    const std::string corpus =
        !given_.paths.empty() &&
                KindOfPath(given_.paths[0]) == PathKind::kDirectory
            ? given_.paths[0]
            : saved_.corpus();
    if (!IsRestartedByEngine()) {
      WarnOfUntriedSizes(subject_.name(), subject_.arguments(), given_.max_len);
      CEREBRO_RETURN_IF_ERROR(CheckKnownInputs());
      if (board_.exit_code != 0 && given_.keep_going == 0)
        return absl::OkStatus();
      CEREBRO_RETURN_IF_ERROR(SaveStartingInputs(corpus));
    }
    std::vector<std::string> folders =
        ReadableFolders(subject_, saved_, /*takes_findings=*/true);
    std::erase(folders, saved_.corpus());
    folders.insert(folders.begin(), saved_.corpus());
    board_.is_searching = true;
    CEREBRO_RETURN_IF_ERROR(RunEngine(folders, /*gathers=*/true));
    return board_.exit_code == 0 ? AddFiles(corpus, passed_) : absl::OkStatus();
  }

  // The same bytes may stand in both kinds of folder, for other values.
  absl::Status Regress() {
    std::vector<std::string> current;
    std::vector<std::string> old;
    for (const SavedInputs::Entry& folder : saved_.Folders()) {
      (subject_.versions().IsCurrent(VersionAt(folder.path)) ? current : old)
          .push_back(folder.path);
    }
    for (const auto* folders : {&current, &old}) {
      if (folders->empty()) continue;
      CEREBRO_RETURN_IF_ERROR(TranslateFiles(subject_, *folders));
      CEREBRO_RETURN_IF_ERROR(RunEngine(*folders, false));
    }
    return saved_.Folders().empty() ? RunEngine({}, false) : absl::OkStatus();
  }

  // Files that someone has named are not the engine's to remove.
  absl::Status Prune() {
    CEREBRO_RETURN_IF_ERROR(PrepareFolders());
    if (!subject_.has_workers() || IsToolRun(given_) || !given_.paths.empty()) {
      return absl::FailedPreconditionError(
          "--fuzz_prune takes no path and no other mode, and does not work "
          "under "
          "a debugger");
    }
    const std::string corpus = saved_.corpus();
    std::vector<std::string> old = NamesIn(corpus);
    const Scratch scratch;
    CEREBRO_RETURN_IF_ERROR(scratch.status());
    arguments_.emplace_back("-set_cover_merge=1");
    CEREBRO_RETURN_IF_ERROR(RunEngine({scratch.path(), corpus}, true));
    if (board_.exit_code != 0) return absl::OkStatus();
    std::vector<Input> kept;
    CEREBRO_RETURN_IF_ERROR(AddFiles(scratch.path(), &kept));
    for (const Input& input : kept)
      CEREBRO_RETURN_IF_ERROR(SaveInput(corpus, "", input.bytes).status());
    for (const std::string& name : old) {
      if (IsSha1(name) &&
          KindOfPath(JoinPath(scratch.path(), name)) == PathKind::kMissing)
        unlink(JoinPath(corpus, name).c_str());
    }
    Log("INFO: pruned the corpus of %s from %d to %d files\n", subject_.name(),
        old.size(), NamesIn(corpus).size());
    return absl::OkStatus();
  }

  // The user's flags win, and the user's folders come first.
  absl::Status RunEngine(const std::vector<std::string>& folders,
                         bool gathers) {
    std::vector<std::string> arguments = arguments_;
    for (const auto* more : {&line_.for_engine, &folders})
      arguments.insert(arguments.end(), more->begin(), more->end());
    if (IsRestartedByEngine()) BecomeEngine(subject_, arguments);
    if (!subject_.has_workers()) {
      Log("INFO: the test runs in this process, so a finding is saved as it "
          "is; the next ordinary run prints its values\n");
      for (const Message& message : board_.messages.Read())
        Log("WARNING: %s\n", message.text);
      board_.messages.Clear();
      BecomeEngine(subject_, arguments);
    }
    const Options options = ParseFlags(arguments)->options;
    Sandbox sandbox(subject_, options);
    Harvest harvest(subject_, saved_, sandbox, options);
    if (gathers) ArtifactWriter::SetProvisionalPrefix(saved_.findings() + "/");
    CEREBRO_ASSIGN_OR_RETURN(exit_code, Supervise(sandbox, arguments, options));
    if (board_.exit_code == 0) board_.exit_code = exit_code;
    if (gathers) CEREBRO_RETURN_IF_ERROR(harvest.Gather());
    if (exit_code == 0 || exit_code == ExitStatus::Interrupted().value())
      return absl::OkStatus();
    if (board_.is_searching && harvest.is_empty())
      CEREBRO_RETURN_IF_ERROR(harvest.ReportKnown());
    if (harvest.is_empty()) {
      subject_.Fail(
          absl::StrCat("The engine ended with ", exit_code, "; see above."));
    }
    return absl::OkStatus();
  }

  // The signal and the stack of a failed assertion say little, so in a plain
  // search they wait until its values are out.
  absl::StatusOr<int> Supervise(Sandbox& sandbox,
                                const std::vector<std::string>& arguments,
                                const Options& options) {
    if (!board_.is_searching || options.fork > 0 || options.jobs > 0 ||
        options.keep_going != 0 || !options.run_dir.empty() ||
        options.has_aim() || !options.detectors.empty() ||
        !options.base_fuzzer.empty())
      return sandbox.RunEngine(arguments, -1);
    const int held =
        memfd_create("report", subject_.restarts() ? 0 : MFD_CLOEXEC);
    board_.held_output = held;
    absl::StatusOr<int> exit_code = sandbox.RunEngine(arguments, -1);
    board_.held_output = 0;
    const std::string report =
        ReadFileStart(absl::StrCat("/proc/self/fd/", held), kMaxHeldBytes)
            .value_or("");
    close(held);
    // What stands ahead of the error is the assertion again.
    const size_t error =
        report.rfind('\n', report.find("ERROR: libFuzzer")) + 1;
    if (!report.empty()) {
      board_.afterword.Add(
          {.text = absl::StrCat(
               "INFO: the engine's report, from before the shrinking:\n",
               report.substr(error < report.size() ? error : 0))});
    }
    return exit_code;
  }

  Subject& subject_;
  Board& board_;
  const SavedInputs& saved_;
  const CommandLine& line_;
  const Options& given_;
  std::vector<Input>* const passed_;
  std::vector<std::string> arguments_;
};

}  // namespace

absl::Status RunAsFuzzer(Subject& subject, const CommandLine& line,
                         std::vector<Input>* passed) {
  CEREBRO_ASSIGN_OR_RETURN(
      saved, SavedInputs::Of(subject.test(), subject.versions().lowest()));
  std::vector<std::string> arguments = EngineDefaults(subject);
  arguments.insert(arguments.end(), line.for_engine.begin(),
                   line.for_engine.end());
  CEREBRO_ASSIGN_OR_RETURN(parsed, ParseFlags(arguments));
  CEREBRO_RETURN_IF_ERROR(
      FuzzerRun(subject, saved, line, parsed.options, passed).Run());
  if (passed != nullptr && subject.board().exit_code != 0) passed->clear();
  return absl::OkStatus();
}

void RunAsWorker(Subject& subject) {
  const std::vector<std::string> arguments = subject.board().Arguments();
  const absl::StatusOr<ParsedFlags> parsed = ParseFlags(arguments);
  // The delegate has reported any mistake.
  if (parsed.ok() && IsToolRun(parsed->options))
    TranslateFiles(subject, parsed->options.paths).IgnoreError();
  BecomeEngine(subject, arguments);
}

}  // namespace cerebro::gtest
