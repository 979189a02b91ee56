// A fuzz test under --fuzz.

#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <map>
#include <set>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "engine/base/files.h"
#include "engine/base/log.h"
#include "engine/base/status_macros.h"
#include "engine/flags/flags.h"
#include "engine/gtest/modes.h"
#include "engine/gtest/sandbox.h"
#include "engine/gtest/saved_inputs.h"
#include "engine/gtest/seeds.h"
#include "engine/process/process_info.h"

namespace cerebro::gtest {
namespace {

// Paths, each with its time of writing.
using Artifacts = std::map<std::string, std::pair<int64_t, int64_t>>;

// The files that a run with these options may have saved its findings as.
Artifacts ListArtifacts(const Options& options) {
  Artifacts artifacts;
  const auto add = [&artifacts](const std::string& path) {
    if (struct stat file = {}; stat(path.c_str(), &file) == 0) {
      artifacts[path] = {file.st_mtim.tv_sec, file.st_mtim.tv_nsec};
    }
  };
  add(options.exact_artifact_path);
  const std::string& prefix = options.artifact_prefix;
  const std::string start = prefix.substr(prefix.rfind('/') + 1);
  DIR* folder = opendir(DirectoryOf(prefix).c_str());
  if (folder == nullptr) return artifacts;
  while (const dirent* entry = readdir(folder)) {
    absl::string_view name = entry->d_name;
    if (absl::ConsumePrefix(&name, start) && IsNamedAsFinding(name)) {
      add(absl::StrCat(prefix, name));
    }
  }
  closedir(folder);
  return artifacts;
}

// Whether the engine is to work on the given paths rather than search.
bool IsToolRun(const Options& options) {
  return options.help != 0 || options.merge != 0 ||
         options.set_cover_merge != 0 || options.minimize_crash != 0 ||
         options.cleanse_crash != 0 || options.regress != 0 ||
         (!options.paths.empty() &&
          KindOfPath(options.paths[0]) == PathKind::kFile);
}

class FuzzerRun {
 public:
  FuzzerRun(const Subject& subject, const SavedInputs& saved)
      : subject_(subject), saved_(saved), arguments_(EngineDefaults(subject)) {}

  absl::StatusOr<int> Run(const std::vector<std::string>& given) {
    CEREBRO_ASSIGN_OR_RETURN(parsed, ParseFlags(given));
    const bool is_search = !IsToolRun(parsed.options);
    if (is_search) {
      CEREBRO_RETURN_IF_ERROR(PrepareSearch(parsed.options));
    } else if (parsed.options.regress != 0 && parsed.options.paths.empty()) {
      AddSavedFolders();
    } else {
      LogArgumentsIn(parsed.options.paths);
    }
    // The user's flags win, and the user's first folder is the one written.
    arguments_.insert(arguments_.end(), given.begin() + 1, given.end());
    arguments_.insert(arguments_.end(), folders_.begin(), folders_.end());

    // The engine may have started this program again as a part of its run.
    if (getenv(kJobVariable) != nullptr ||
        getenv(kChannelVariable) != nullptr) {
      Subject::RunEngine(arguments_);
    }
    if (!CanFork()) {
      Log("INFO: this process has threads or a debugger, so a finding is saved "
          "as it is; the next ordinary run prints its values\n");
      Subject::RunEngine(arguments_);
    }
    return Supervise(ParseFlags(arguments_)->options, is_search);
  }

 private:
  absl::Status PrepareSearch(const Options& options) {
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
    CEREBRO_ASSIGN_OR_RETURN(examples, subject_.Examples());
    const bool has_own_corpus =
        !options.paths.empty() &&
        KindOfPath(options.paths[0]) == PathKind::kDirectory;
    CEREBRO_RETURN_IF_ERROR(
        SaveSeeds(subject_, std::move(examples),
                  has_own_corpus ? options.paths[0] : saved_.corpus()));
    arguments_.push_back("-artifact_prefix=" + saved_.findings() + "/");
    AddSavedFolders();
    return absl::OkStatus();
  }

  void AddSavedFolders() {
    for (const std::string& folder : {saved_.corpus(), saved_.findings()}) {
      if (KindOfPath(folder) != PathKind::kMissing) folders_.push_back(folder);
    }
  }

  void LogArgumentsIn(const std::vector<std::string>& paths) const {
    for (const std::string& path : paths) {
      if (KindOfPath(path) != PathKind::kFile) continue;
      if (const auto input = ReadFile(path, kMaxInputSize); input.ok()) {
        LogText(absl::StrCat(Printable(path), " holds:\n",
                             subject_.Describe(*input)));
      }
    }
  }

  absl::StatusOr<int> Supervise(const Options& options, bool is_search) {
    const Limits limits = options.limits();
    Sandbox sandbox(subject_,
                    {absl::StrCat("-timeout=", limits.timeout_seconds),
                     absl::StrCat("-rss_limit_mb=", options.rss_limit_mb),
                     absl::StrCat("-malloc_limit_mb=", options.malloc_limit_mb),
                     absl::StrCat("-detect_leaks=", options.detect_leaks)});
    const Artifacts before = ListArtifacts(options);
    CEREBRO_ASSIGN_OR_RETURN(exit_code, sandbox.RunEngine(arguments_, -1));
    for (const auto& [path, time] : ListArtifacts(options)) {
      const auto old = before.find(path);
      if (is_search && (old == before.end() || old->second != time)) {
        // What the user has asked for elsewhere stays as the engine left it.
        const bool is_ours = absl::StartsWith(path, saved_.findings() + "/") &&
                             old == before.end() && options.run_dir.empty();
        CEREBRO_RETURN_IF_ERROR(Keep(sandbox, path, /*may_remove=*/is_ours));
      }
    }
    if (exit_code == 0 || exit_code == ExitStatus::Interrupted().value() ||
        !bugs_.empty()) {
      return exit_code;
    }
    const std::string message =
        absl::StrCat("The engine ended with ", exit_code, "; see above.");
    subject_.framework().add_failure(subject_.test().file, subject_.test().line,
                                     message.c_str());
    return exit_code;
  }

  // Saves the shrunk form of the finding at `path`, once for each bug.
  absl::Status Keep(Sandbox& sandbox, const std::string& path,
                    bool may_remove) {
    CEREBRO_ASSIGN_OR_RETURN(input, ReadFile(path, kMaxInputSize));
    CEREBRO_ASSIGN_OR_RETURN(failure, sandbox.Run(input));
    if (!failure) {
      const internal::FuzzTest& test = subject_.test();
      bugs_.emplace_back();
      Report(subject_,
             {input,
              {},
              {test.file, test.line,
               "These arguments failed after others, but pass alone. Does the "
               "test keep state between calls?"}},
             absl::StrCat("Saved in ", Printable(path)));
      return absl::OkStatus();
    }
    if (AddIfNew(bugs_, failure->bug.signature)) {
      Log("INFO: Shrinking %s\n", Printable(path));
      const Failure least = sandbox.Shrink(*std::move(failure));
      CEREBRO_ASSIGN_OR_RETURN(
          kept, SaveInput(saved_.findings(), least.bug.artifact_kind + "-",
                          least.input));
      kept_.insert(kept);
      Report(subject_, least,
             absl::StrCat("Saved in ", Printable(kept),
                          "\nEvery ordinary run of the test replays it."));
    }
    if (may_remove && !kept_.contains(path)) unlink(path.c_str());
    return absl::OkStatus();
  }

  const Subject& subject_;
  const SavedInputs& saved_;
  std::vector<std::string> arguments_;
  std::vector<std::string> folders_;
  std::vector<BugSignature> bugs_;
  std::set<std::string> kept_;
};

}  // namespace

absl::StatusOr<int> RunAsFuzzer(const Subject& subject,
                                const std::vector<std::string>& arguments) {
  CEREBRO_ASSIGN_OR_RETURN(saved, SavedInputs::Of(subject.test()));
  return FuzzerRun(subject, saved).Run(arguments);
}

}  // namespace cerebro::gtest
