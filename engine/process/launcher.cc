#include "engine/process/launcher.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "engine/base/files.h"
#include "engine/base/log.h"
#include "engine/base/sanitizer.h"
#include "engine/base/status_macros.h"
#include "engine/base/text.h"
#include "engine/process/children.h"
#include "engine/process/exit_status.h"
#include "engine/process/process_info.h"

namespace cerebro {

namespace {

size_t input_capacity;

void HoldOnTo(int lifeline) {
  const int kept = fcntl(lifeline, F_DUPFD, kFirstEngineDescriptor);
  close(lifeline);
  fcntl(kept, F_SETOWN, getpid());
  fcntl(kept, F_SETSIG, SIGKILL);
  fcntl(kept, F_SETFL, O_ASYNC);
}

// Returns a child that has ended and not been waited for, 0 if there is none,
// or -1 if there is no such child at all.
pid_t PeekAtChild(idtype_t type, pid_t pid) {
  siginfo_t info = {};
  return waitid(type, pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0
             ? info.si_pid
             : -1;
}

}  // namespace

size_t ChannelMemory::InputCapacity() {
  if (input_capacity == 0) Expect(1);
  return input_capacity;
}

// Under ulimit -v, most of the address space is left to the target.
void ChannelMemory::Expect(size_t count) {
  rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &limit);
  input_capacity = std::min<size_t>(
      kMaxInputSize, limit.rlim_cur / std::max<size_t>(16, 8 * count));
}

void ChannelMemory::Unmap() const { munmap(memory_.data(), memory_.size()); }

absl::StatusOr<ChannelMemory> ChannelMemory::Create(bool survives_exec) {
  const size_t capacity = InputCapacity();
  CEREBRO_ASSIGN_OR_RETURN(
      memory,
      SharedMemory::Create(sizeof(Channel) + InputRing::RoomFor(capacity),
                           survives_exec));
  ChannelMemory owner(std::move(memory));
  owner.channel().inputs.set_capacity(capacity);
  owner.channel().watcher = getpid();
  return owner;
}

absl::StatusOr<ChannelMemory> ChannelMemory::Attach(int descriptor) {
  CEREBRO_ASSIGN_OR_RETURN(memory, SharedMemory::Attach(descriptor));
  ChannelMemory owner(std::move(memory));
  input_capacity = owner.channel().inputs.capacity();
  return owner;
}

Launcher::Launcher(const SignalInbox& inbox, std::string start_directory)
    : inbox_(inbox), start_directory_(std::move(start_directory)) {}

Launcher::~Launcher() {
  for (const auto& [child, lifeline] : lifelines_) close(lifeline);
}

void Launcher::ReapOrphans() const {
  if (getpid() != 1) return;
  for (pid_t child = 0;
       (child = PeekAtChild(P_ALL, 0)) > 0 && !lifelines_.contains(child);) {
    waitpid(child, nullptr, 0);
  }
}

absl::StatusOr<pid_t> Launcher::Fork(Output output,
                                     absl::FunctionRef<void()> body) const {
  fflush(nullptr);  // Or each child would write the buffered text again.
  std::erase_if(lifelines_, [](const auto& entry) {
    return PeekAtChild(P_PID, entry.first) < 0 && close(entry.second) == 0;
  });
  const pid_t parent = getpid();
  int ends[2] = {-1, -1};
  const pid_t child = pipe2(ends, O_CLOEXEC) != 0 ? -1
                      : skips_fork_handlers       ? ForkQuietly()
                                                  : fork();
  if (child < 0) {
    absl::Status error =
        SystemError("cannot start a process of", ExecutablePath());
    for (int end : ends) close(end);
    return error;
  }
  lifelines_[child] = ends[1];
  if (child > 0) {
    close(ends[0]);
    return child;
  }

  for (const auto& [other, lifeline] : std::exchange(lifelines_, {}))
    close(lifeline);
  HoldOnTo(ends[0]);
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
                                        int value,
                                        const std::string& program) const {
  std::vector<std::string> arguments = OwnCommandLine();
  std::string setting = absl::StrCat(variable, "=", value);
  const std::string path = program.empty() ? ExecutablePath() : program;
  if (!program.empty() && program != kOwnExecutable) arguments[0] = program;
  return Fork(output, [&] {
    std::vector<char*> argv = AsArgv(arguments);
    std::vector<char*> environment = {setting.data()};
    for (char** entry = environ; *entry != nullptr; ++entry) {
      environment.push_back(*entry);
    }
    environment.push_back(nullptr);
    execve(path.c_str(), argv.data(), environment.data());
    // A rebuild may have replaced the file.
    if (program.empty())
      execve(kOwnExecutable, argv.data(), environment.data());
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
