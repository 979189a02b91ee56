// cerebro-run: starts a program so that its stub loads the engine, and clears
// up after it.

#include <sys/prctl.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "absl/strings/str_cat.h"
#include "engine/base/clock.h"
#include "engine/base/command.h"
#include "engine/base/files.h"
#include "engine/base/log.h"
#include "engine/base/programs.h"
#include "engine/base/scratch.h"
#include "engine/base/status_macros.h"
#include "engine/base/text.h"
#include "engine/process/children.h"
#include "engine/process/exit_status.h"
#include "engine/process/launcher.h"
#include "engine/program/stub.h"
#include "engine/watch/program_file.h"

namespace cerebro::run {
namespace {

using Words = std::vector<std::string>;

constexpr char kUsage[] =
    R"(Usage: cerebro-run [FLAG or FOLDER...] -- PROGRAM [ARGUMENT...]

Fuzzes a program that cerebro-cc or cerebro-c++ has built:

  CC=cerebro-cc CFLAGS='-g -fsanitize=address' ./configure && make
  cerebro-run -keep_going=1 corpus -- ./tool --strict @@

@@ stands for the input's file, and may have a suffix, as in @@.png. Without it
the input is stdin. Flags, folders and files are those of any fuzzer;
cerebro-run -help=1 -- PROGRAM lists the flags.
)";

absl::StatusOr<std::string> CheckProgram(const std::string& name) {
  std::string path = FindProgram(name);
  const auto refuse = [&](const char* why) {
    return absl::InvalidArgumentError(
        absl::StrCat("'", Printable(name), "' ", why));
  };
  if (path.empty())
    return refuse("is no program that can be run; give its path, as in ./tool");
  switch (KindOfProgram(path)) {
    case ProgramKind::kProgram:
      return path;
    case ProgramKind::kFuzzer:
      return refuse("is a fuzzer; run it without cerebro-run");
    case ProgramKind::kStaticProgram:
      return refuse("is linked statically; link it without -static");
    default:
      return refuse(
          "is not instrumented; build it with CC=cerebro-cc and "
          "CXX=cerebro-c++ of this version");
  }
}

// Each run writes a file, which is faster in memory.
std::string ScratchParent() {
  constexpr char kInMemory[] = "/dev/shm";
  constexpr uint64_t kLeastBytes = uint64_t{32} << 20;
  struct statvfs system = {};
  return getenv("TMPDIR") == nullptr && access(kInMemory, W_OK) == 0 &&
                 statvfs(kInMemory, &system) == 0 &&
                 system.f_bavail * system.f_frsize >= kLeastBytes
             ? kInMemory
             : AbsolutePath(TemporaryDirectory());
}

// UBSan says what it has found once in a process, and each run is like a new
// one.
void SetEnvironment(const std::string& scratch) {
  setenv(program::kLibraryVariable,
         InstalledLibrary("libcerebro_run.so").c_str(), 1);
  setenv(program::kScratchVariable, scratch.c_str(), 1);
  setenv("UBSAN_OPTIONS",
         absl::StrCat("halt_on_error=1:",
                      absl::NullSafeStringView(getenv("UBSAN_OPTIONS")))
             .c_str(),
         1);
}

// What the program leaves running becomes a child of this process, and is
// killed.
absl::StatusOr<ExitStatus> Run(const Words& flags, const Words& command) {
  CEREBRO_ASSIGN_OR_RETURN(path, CheckProgram(command[0]));
  Words arguments = {path};
  arguments.insert(arguments.end(), flags.begin(), flags.end());
  arguments.emplace_back(kProgramSeparator);
  arguments.insert(arguments.end(), command.begin(), command.end());
  SignalInbox inbox;
  const Scratch scratch(ScratchParent());
  CEREBRO_RETURN_IF_ERROR(scratch.status());
  SetEnvironment(scratch.path());
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const Launcher launcher(inbox, CurrentDirectory());
  CEREBRO_ASSIGN_OR_RETURN(engine, launcher.Fork({}, [&] {
    execv(path.c_str(), AsArgv(arguments).data());
    _exit(ExitStatus::Of(SystemError("cannot start", path)).value());
  }));
  int status = 0;
  for (bool has_ended = false; !has_ended;) {
    if (const int signal = inbox.Wait(kMicrosPerSecond)) kill(engine, signal);
    has_ended = waitpid(engine, &status, WNOHANG) != 0;
    KillChildren(/*spared=*/engine);
  }
  return WIFSIGNALED(status) ? ExitStatus::BySignal(WTERMSIG(status))
         : WEXITSTATUS(status) != 0
             ? ExitStatus::OfRecord(WEXITSTATUS(status), {})
             : ExitStatus();
}

int Main(const Words& words) {
  const auto separator = std::ranges::find(words, "--");
  const Words flags(words.begin(), separator);
  const auto has = [&](const char* flag) {
    return std::ranges::count(flags, flag) > 0;
  };
  const bool has_program = words.end() - separator > 1;
  if (has("--version")) return puts("cerebro-run " CEREBRO_VERSION) < 0 ? 1 : 0;
  if (has("--help") || has("-h") || (has("-help=1") && !has_program))
    return fputs(kUsage, stdout) < 0 ? 1 : 0;
  if (!has_program) {
    Log("ERROR: name the program after --\n\n%s", kUsage);
    return ExitStatus::Unfinished().value();
  }
  const int code =
      ExitStatus::Of(Run(flags, {separator + 1, words.end()})).value();
  if (code < 0) DieBySignal(-code);
  return code;
}

}  // namespace
}  // namespace cerebro::run

int main(int argc, char** argv) {
  return cerebro::run::Main({argv + 1, argv + argc});
}
