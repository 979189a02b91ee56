#include "engine/process/launcher.h"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "engine/base/files.h"
#include "engine/base/log.h"
#include "engine/base/status_macros.h"
#include "engine/base/text.h"
#include "engine/process/exit_status.h"
#include "engine/process/process_info.h"

namespace cerebro {

absl::StatusOr<ChannelMemory> ChannelMemory::Create(bool survives_exec) {
  // Under ulimit -v, leave most of the address space to the target.
  size_t capacity = kMaxInputSize;
  if (rlimit limit = {}; getrlimit(RLIMIT_AS, &limit) == 0) {
    capacity = std::min<size_t>(capacity, limit.rlim_cur / 16);
  }
  CEREBRO_ASSIGN_OR_RETURN(
      memory, SharedMemory::Create(sizeof(Channel) + capacity, survives_exec));
  ChannelMemory owner(std::move(memory));
  owner.channel().input_capacity = capacity;
  owner.channel().watcher = getpid();
  return owner;
}

absl::StatusOr<ChannelMemory> ChannelMemory::Attach(int descriptor) {
  CEREBRO_ASSIGN_OR_RETURN(memory, SharedMemory::Attach(descriptor));
  return ChannelMemory(std::move(memory));
}

Launcher::Launcher(const SignalInbox& inbox, std::string start_directory)
    : inbox_(inbox), start_directory_(std::move(start_directory)) {}

absl::StatusOr<pid_t> Launcher::Fork(Output output,
                                     absl::FunctionRef<void()> body) const {
  fflush(nullptr);  // Or each child would write the buffered text again.
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child < 0)
    return SystemError("cannot start a process of", ExecutablePath());
  if (child > 0) return child;

  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(ExitStatus::Interrupted().value());
  if (output.out >= 0) dup2(output.out, STDOUT_FILENO);
  if (output.error >= 0) {
    dup2(output.error, STDERR_FILENO);
    ResetLog();
  }
  // Failure leaves the child where the parent is, which is the next best.
  [[maybe_unused]] const int ignored = chdir(start_directory_.c_str());
  inbox_.Restore();
  body();
  abort();
}

absl::StatusOr<pid_t> Launcher::Restart(Output output, const char* variable,
                                        int value) const {
  std::vector<std::string> arguments = OwnCommandLine();
  std::string setting = absl::StrCat(variable, "=", value);
  const std::string path = ExecutablePath();
  return Fork(output, [&] {
    std::vector<char*> argv = AsArgv(arguments);
    std::vector<char*> environment = {setting.data()};
    for (char** entry = environ; *entry != nullptr; ++entry) {
      environment.push_back(*entry);
    }
    environment.push_back(nullptr);
    execve(path.c_str(), argv.data(), environment.data());
    // A rebuild may have replaced the file.
    execve("/proc/self/exe", argv.data(), environment.data());
    Log("ERROR: %s\n", SystemError("cannot start", path).message());
    _exit(ExitStatus::Unfinished().value());
  });
}

int TakeRestartValue(const char* variable) {
  const char* text = getenv(variable);
  int value = -1;
  if (text == nullptr || !absl::SimpleAtoi(text, &value)) return -1;
  unsetenv(variable);
  return value;
}

}  // namespace cerebro
