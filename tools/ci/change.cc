#include "tools/ci/change.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "engine/aim/diff.h"
#include "engine/base/files.h"
#include "engine/base/log.h"
#include "engine/base/status_macros.h"
#include "engine/base/text.h"

namespace cerebro::ci {

absl::StatusOr<pid_t> Start(const Launcher& launcher,
                            std::vector<std::string> command,
                            std::vector<std::string> environment,
                            const std::string& out, const std::string& error) {
  const auto open_log = [](const std::string& path) {
    return open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  };
  const Launcher::Output output = {open_log(out), open_log(error)};
  absl::StatusOr<pid_t> child = launcher.Fork(output, [&] {
    for (std::string& it : environment) putenv(it.data());
    execvp(command[0].c_str(), AsArgv(command).data());
    Log("%s\n", SystemError("cannot start", command[0]).message());
    _exit(EXIT_FAILURE);
  });
  for (const int it : {output.out, output.error}) close(it);
  return child;
}

absl::StatusOr<std::string> OutputOf(const Launcher& launcher,
                                     const std::vector<std::string>& command,
                                     const std::string& scratch) {
  const std::string out = JoinPath(scratch, "out");
  const std::string error = JoinPath(scratch, "error");
  for (const std::string& it : {out, error}) unlink(it.c_str());
  CEREBRO_ASSIGN_OR_RETURN(child, Start(launcher, command, {}, out, error));
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  if (status == 0) return ReadFile(out, kMaxDiffBytes);
  constexpr size_t kShownBytes = 400;
  return absl::UnknownError(Printable(absl::StripAsciiWhitespace(
      ReadFileStart(error, kShownBytes).value_or(""))));
}

absl::StatusOr<Change> ReadChange(const Launcher& launcher,
                                  const std::string& base,
                                  const std::string& scratch) {
  const auto git = [&](std::vector<std::string> words) {
    words.insert(words.begin(), "git");
    return OutputOf(launcher, words, scratch);
  };
  Change change;
  change.tree = std::string(absl::StripSuffix(
      git({"rev-parse", "--show-toplevel"}).value_or(""), "\n"));
  if (!git({"-C", change.tree, "ls-files", "--recurse-submodules"}).ok())
    change.tree.clear();
  if (base.empty()) return change;
  const absl::StatusOr<std::string> fork_point =
      git({"merge-base", "--end-of-options", base, "HEAD"});
  if (!fork_point.ok()) {
    return absl::InvalidArgumentError(
        absl::StrCat("'", Printable(base),
                     "' and HEAD have no commit in common here; fetch their "
                     "history, as with fetch-depth: 0. ",
                     fork_point.status().message()));
  }
  const absl::StatusOr<std::string> diff =
      git({"diff", "--no-color", "--no-ext-diff", "--no-textconv",
           "--no-relative", "--ignore-submodules=untracked", "--submodule=diff",
           std::string(absl::StripAsciiWhitespace(*fork_point)), "--"});
  if (!diff.ok()) {
    Log("cerebro-ci: the change cannot be read, so all of the code is fuzzed: "
        "%s\n",
        diff.status().message());
    return change;
  }
  change.diff = JoinPath(scratch, "change.diff");
  CEREBRO_RETURN_IF_ERROR(WriteFileAtomically(change.diff, *diff));
  return change;
}

}  // namespace cerebro::ci
