#include "engine/base/programs.h"

#include <unistd.h>

#include <cstdlib>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "engine/base/files.h"

namespace cerebro {

std::string FindProgram(const std::string& name) {
  const auto can_run = [](const std::string& path) {
    return KindOfPath(path) == PathKind::kFile &&
           access(path.c_str(), X_OK) == 0;
  };
  if (absl::StrContains(name, '/')) return can_run(name) ? name : "";
  const char* path = getenv("PATH");
  for (absl::string_view folder :
       absl::StrSplit(path != nullptr ? path : "/usr/bin:/bin", ':')) {
    std::string file = JoinPath(folder.empty() ? "." : folder, name);
    if (can_run(file)) return file;
  }
  return "";
}

// They are in lib beside bin; in a build directory, beside bin itself.
std::string InstalledLibrary(const std::string& name) {
  const std::string prefix = DirectoryOf(DirectoryOf(ExecutablePath()));
  const std::string built = JoinPath(prefix, name);
  return KindOfPath(built) == PathKind::kFile ? built
                                              : JoinPath(prefix, "lib/" + name);
}

}  // namespace cerebro
