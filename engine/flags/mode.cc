#include "engine/flags/mode.h"

#include "absl/strings/str_cat.h"
#include "engine/base/files.h"
#include "engine/base/log.h"
#include "engine/base/status_macros.h"

namespace cerebro {
namespace {

template <typename... Parts>
absl::Status Mistake(const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(parts...));
}

absl::Status RequireFolder(const std::string& path, absl::string_view purpose,
                           const Options& options) {
  if (options.create_missing_dirs != 0) return CreateDirectories(path);
  if (KindOfPath(path) == PathKind::kDirectory) return absl::OkStatus();
  return Mistake("The required directory \"", Printable(path),
                 "\" does not exist. It is for ", purpose,
                 "; create it, or pass -create_missing_dirs=1");
}

absl::StatusOr<Mode> ModeFromFlags(const Options& options) {
  const struct {
    const char* flag;
    bool is_set;
    Mode mode;
  } choices[] = {
      {"-merge", options.merge != 0 || options.set_cover_merge != 0,
       Mode::kMerge},
      {"-minimize_crash", options.minimize_crash != 0, Mode::kMinimize},
      {"-cleanse_crash", options.cleanse_crash != 0, Mode::kCleanse},
      {"-regress", options.regress != 0, Mode::kRegress}};
  Mode mode = Mode::kFuzz;
  const char* chosen = nullptr;
  for (const auto& choice : choices) {
    if (!choice.is_set) continue;
    if (chosen != nullptr) {
      return Mistake(chosen, " and ", choice.flag,
                     " are separate modes; pass one");
    }
    chosen = choice.flag;
    mode = choice.mode;
  }
  return mode;
}

absl::Status CheckPathCounts(Mode mode, const Options& options, size_t files,
                             size_t folders) {
  if (mode == Mode::kMerge &&
      (files + folders < 2 ||
       KindOfPath(options.paths[0]) != PathKind::kDirectory)) {
    return Mistake(
        "a merge needs an output folder and then the inputs, as in "
        "-merge=1 OUT IN");
  }
  if ((mode == Mode::kMinimize || mode == Mode::kCleanse) &&
      (files != 1 || folders != 0)) {
    return Mistake(
        mode == Mode::kMinimize ? "-minimize_crash" : "-cleanse_crash",
        " needs exactly one file: the input that fails");
  }
  if (mode == Mode::kCleanse && options.exact_artifact_path.empty()) {
    return Mistake(
        "-cleanse_crash needs -exact_artifact_path=FILE for its result");
  }
  if (mode == Mode::kRegress && files + folders == 0) {
    return Mistake("-regress has nothing to run; name the folders or files");
  }
  if (mode == Mode::kFuzz && files > 0 && folders > 0) {
    return Mistake(
        "files and folders are mixed. Pass folders to fuzz, files to "
        "run them, or both with -regress=1; -seed_inputs adds single "
        "files as seeds");
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Mode> ChooseMode(const Options& options) {
  CEREBRO_ASSIGN_OR_RETURN(mode, ModeFromFlags(options));
  size_t files = 0;
  size_t folders = 0;
  for (const std::string& path : options.paths) {
    if (KindOfPath(path) == PathKind::kMissing) {
      if (files + folders > 0 ||
          (mode != Mode::kFuzz && mode != Mode::kMerge)) {
        return Mistake("No such file or directory: '", Printable(path),
                       "'; check the path");
      }
      CEREBRO_RETURN_IF_ERROR(RequireFolder(path, "the corpus", options));
    }
    ++(KindOfPath(path) == PathKind::kDirectory ? folders : files);
  }
  CEREBRO_RETURN_IF_ERROR(CheckPathCounts(mode, options, files, folders));
  CEREBRO_RETURN_IF_ERROR(RequireFolder(DirectoryOf(options.artifact_prefix),
                                        "-artifact_prefix", options));
  if (!options.exact_artifact_path.empty()) {
    CEREBRO_RETURN_IF_ERROR(
        RequireFolder(DirectoryOf(options.exact_artifact_path),
                      "-exact_artifact_path", options));
  }
  if (options.prune_run_dir != 0 && options.run_dir.empty()) {
    return Mistake("-prune_run_dir needs -run_dir=DIR");
  }
  if (!options.seeds_from.empty() &&
      KindOfPath(options.seeds_from) != PathKind::kDirectory) {
    return Mistake("-seeds_from: '", Printable(options.seeds_from),
                   "' is no folder; name the project's source tree");
  }
  if (options.fail_on_difference != 0 && options.base_fuzzer.empty())
    return Mistake("-fail_on_difference needs -base_fuzzer=PATH");
  if (mode != Mode::kFuzz) return mode;
  if (options.jobs > 0 && !options.run_dir.empty()) {
    return Mistake(
        "-jobs starts separate runs, which cannot share -run_dir; use -fork=N");
  }
  if (options.jobs > 0) return Mode::kJobs;
  if (files > 0) return Mode::kReplay;
  return options.runs_program || options.fork > 0 || options.keep_going != 0 ||
                 !options.run_dir.empty() || options.has_aim() ||
                 !options.detectors.empty() || !options.seeds_from.empty() ||
                 !options.base_fuzzer.empty()
             ? Mode::kFleet
             : Mode::kFuzz;
}

}  // namespace cerebro
