#include "engine/tree/source_tree.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "engine/base/files.h"
#include "engine/base/log.h"
#include "engine/base/scratch.h"
#include "engine/base/status_macros.h"

namespace cerebro {
namespace {

mode_t TypeOf(const std::string& path) {
  struct stat info = {};
  return lstat(path.c_str(), &info) == 0 ? info.st_mode & S_IFMT : 0;
}

// `folder` ends with a slash.
bool IsCheckout(const std::string& folder) {
  return TypeOf(folder + ".git") != 0;
}

bool IsInCheckout(const std::string& folder) {
  for (size_t end = 0; end < folder.size(); ++end) {
    if (folder[end] == '/' && IsCheckout(folder.substr(0, end + 1)))
      return true;
  }
  return false;
}

[[noreturn]] void ListTrackedFiles(const std::string& folder) {
  // A git hook has these, which name another repository than the folder's.
  for (const char* name : {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"})
    unsetenv(name);
  // A monitor is a command that the repository names.
  execlp("git", "git", "-C", folder.c_str(), "-c", "core.fsmonitor=false",
         "ls-files", "-z", "--recurse-submodules", nullptr);
  Log("%s\n", SystemError("cannot start", "git").message());
  _exit(EXIT_FAILURE);
}

}  // namespace

absl::StatusOr<SourceTree> SourceTree::Open(const std::string& folder,
                                            const Launcher& launcher) {
  SourceTree tree;
  tree.root_ = JoinPath(RealPath(folder), "");
  CEREBRO_RETURN_IF_ERROR(IsInCheckout(tree.root_) ? tree.AskGit("", launcher)
                                                   : tree.Walk("", launcher));
  std::ranges::sort(tree.files_);
  return tree;
}

std::string SourceTree::Read(const std::string& file, size_t limit) const {
  const std::string path = root_ + file;
  if (TypeOf(path) != S_IFREG || RealPath(path) != path) return "";
  return ReadFileStart(path, limit).value_or("");
}

absl::Status SourceTree::Walk(const std::string& prefix,
                              const Launcher& launcher) {
  const std::string folder = root_ + prefix;
  if (IsCheckout(folder)) return AskGit(prefix, launcher);
  std::vector<std::string> folders;
  DIR* const stream = opendir(folder.c_str());
  if (stream == nullptr) {
    Log("WARNING: -seeds_from: %s\n",
        SystemError("cannot read", folder).message());
    return absl::OkStatus();
  }
  while (const dirent* entry = readdir(stream)) {
    if (entry->d_name[0] == '.') continue;
    const mode_t type = entry->d_type == DT_UNKNOWN
                            ? TypeOf(folder + entry->d_name)
                            : DTTOIF(entry->d_type);
    if (type == S_IFREG) files_.push_back(prefix + entry->d_name);
    if (type == S_IFDIR) folders.push_back(prefix + entry->d_name + "/");
  }
  closedir(stream);
  for (const std::string& inner : folders)
    CEREBRO_RETURN_IF_ERROR(Walk(inner, launcher));
  return absl::OkStatus();
}

absl::Status SourceTree::AskGit(const std::string& prefix,
                                const Launcher& launcher) {
  const std::string folder = root_ + prefix;
  const Scratch scratch;
  CEREBRO_RETURN_IF_ERROR(scratch.status());
  const std::string list = JoinPath(scratch.path(), "tracked");
  const int out = open(list.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  if (out < 0) return SystemError("cannot write", list);
  const absl::StatusOr<pid_t> git =
      launcher.Fork({.out = out}, [&] { ListTrackedFiles(folder); });
  close(out);
  CEREBRO_RETURN_IF_ERROR(git.status());
  int status = 0;
  if (waitpid(*git, &status, 0) != *git || status != 0) {
    return absl::InvalidArgumentError(absl::StrCat(
        "-seeds_from takes only the tracked files of the checkout '",
        Printable(folder),
        "', and git cannot list them; make 'git ls-files' work there"));
  }
  CEREBRO_ASSIGN_OR_RETURN(text, ReadFile(list, FileSize(list)));
  for (absl::string_view name : absl::StrSplit(text, '\0', absl::SkipEmpty())) {
    if (name[0] != '.' && !absl::StrContains(name, "/."))
      files_.push_back(absl::StrCat(prefix, name));
  }
  if (text.empty()) {
    Log("WARNING: -seeds_from: '%s' is in a git checkout, which tracks none of "
        "its files. To use them, copy the folder out of it.\n",
        Printable(folder));
  }
  return absl::OkStatus();
}

}  // namespace cerebro
