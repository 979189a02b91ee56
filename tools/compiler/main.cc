// cerebro-cc and cerebro-c++: they stand in for Clang or GCC.

#include <sys/wait.h>
#include <unistd.h>

#include <climits>
#include <cstdio>
#include <cstdlib>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "engine/base/files.h"
#include "engine/base/log.h"
#include "engine/base/programs.h"
#include "tools/compiler/command.h"

namespace cerebro::compiler {
namespace {

constexpr int kExitCannotRun = 127;  // As from a shell.

// The name given, and that of the file that its links lead to.
std::string NamesOf(const std::string& path) {
  char buffer[PATH_MAX];
  const std::string real =
      realpath(path.c_str(), buffer) != nullptr ? buffer : path;
  return absl::StrCat(path.substr(path.rfind('/') + 1), " ",
                      real.substr(real.rfind('/') + 1));
}

int Main(const std::vector<std::string>& arguments) {
  const bool is_cxx = absl::StrContains(NamesOf(ExecutablePath()), "++");
  const char* self = is_cxx ? "cerebro-c++" : "cerebro-cc";
  const char* variable = is_cxx ? "CEREBRO_CXX" : "CEREBRO_CC";
  const char* chosen = getenv(variable);
  if (chosen != nullptr && *chosen == '\0') chosen = nullptr;
  std::string compiler = FindProgram(chosen != nullptr ? chosen
                                     : is_cxx          ? "clang++"
                                                       : "clang");
  if (compiler.empty() && chosen == nullptr) {
    compiler = FindProgram(is_cxx ? "g++" : "gcc");
  }
  const std::string names = NamesOf(compiler);
  if (compiler.empty() || absl::StrContains(names, "cerebro-c")) {
    Log("%s: error: %s; set %s to the name or path of Clang or GCC\n", self,
        chosen != nullptr
            ? absl::StrCat("'", Printable(chosen), "' is not a compiler to run")
            : "no compiler is in PATH",
        variable);
    return kExitCannotRun;
  }

  std::vector<std::string> words =
      Rewrite(arguments, {absl::StrContains(names, "clang"),
                          InstalledLibrary("libcerebro_engine.a"),
                          InstalledLibrary("libcerebro_borders.a"),
                          InstalledLibrary("libcerebro_idle_hooks.a")});
  std::vector<char*> argv = {compiler.data()};
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);
  // Build systems read the compiler's own lines, so those come first.
  if (arguments == std::vector<std::string>{"--version"} && fork() > 0) {
    int status = 0;
    wait(&status);
    return status != 0 || printf("%s " CEREBRO_VERSION "\n", self) < 0 ? 1 : 0;
  }
  execv(compiler.c_str(), argv.data());
  Log("%s: error: %s\n", self, SystemError("cannot run", compiler).message());
  return kExitCannotRun;
}

}  // namespace
}  // namespace cerebro::compiler

int main(int argc, char** argv) {
  return cerebro::compiler::Main({argv + 1, argv + argc});
}
