#include "engine/process/process_info.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "engine/base/files.h"

extern "C" __attribute__((weak)) void __tsan_acquire(void*);

namespace cerebro {
namespace {

std::string ReadProcFile(const std::string& path) {
  return ReadFileStart(path, size_t{64} << 20).value_or("");
}

uint64_t StatusField(pid_t pid, absl::string_view name) {
  const std::string status =
      ReadProcFile(absl::StrCat("/proc/", pid, "/status"));
  const size_t at = status.find(absl::StrCat("\n", name, ":"));
  if (at == std::string::npos) return 0;
  return strtoull(&status[at + name.size() + 2], nullptr, 10);
}

}  // namespace

ProcessState ReadProcessState(pid_t pid) {
  // Counted from the state, which follows the name and its brackets.
  constexpr size_t kThreadsField = 17;
  constexpr size_t kRssField = 21;
  const std::string stat = ReadProcFile(absl::StrCat("/proc/", pid, "/stat"));
  const std::vector<absl::string_view> fields =
      absl::StrSplit(absl::string_view(stat).substr(stat.rfind(')') + 1), ' ',
                     absl::SkipEmpty());
  ProcessState state;
  uint64_t pages = 0;
  if (fields.size() > kRssField &&
      absl::SimpleAtoi(fields[kThreadsField], &state.threads) &&
      absl::SimpleAtoi(fields[kRssField], &pages)) {
    state.is_alive = fields[0] != "Z" || state.threads > 1;
    state.is_stopped = fields[0] == "T";
    state.is_held_by_debugger = fields[0] == "t";
    state.rss_bytes = pages * getpagesize();
  }
  return state;
}

bool IsWaitingForLock(pid_t pid, pid_t thread) {
  const std::string task = absl::StrCat("/proc/", pid, "/task/", thread);
  return absl::StartsWith(ReadProcFile(task + "/syscall"),
                          absl::StrCat(SYS_futex, " ")) ||
         absl::StrContains(ReadProcFile(task + "/wchan"), "futex");
}

uint64_t OwnPeakRssBytes() {
  const uint64_t peak = StatusField(getpid(), "VmHWM") << 10;
  return peak > 0 ? peak : UsagePeakBytes();
}

uint64_t UsagePeakBytes() {
  rusage usage = {};
  syscall(SYS_getrusage, RUSAGE_SELF, &usage);
  return static_cast<uint64_t>(usage.ru_maxrss) << 10;
}

bool IsUnderDebugger(pid_t pid) { return StatusField(pid, "TracerPid") != 0; }

bool CanFork() {
  const int own_threads = __tsan_acquire != nullptr ? 2 : 1;  // TSan has one.
  return ReadProcessState(getpid()).threads <= own_threads &&
         !IsUnderDebugger(getpid());
}

bool HasTimers() {
  for (const auto kind : {ITIMER_REAL, ITIMER_VIRTUAL, ITIMER_PROF}) {
    itimerval timer = {};
    getitimer(kind, &timer);
    if (timerisset(&timer.it_value)) return true;
  }
  return !ReadProcFile("/proc/self/timers").empty();
}

bool HasScratchFile() {
  constexpr int kLikelyDescriptors = 256;
  for (int descriptor = STDERR_FILENO + 1; descriptor < kLikelyDescriptors;
       ++descriptor) {
    struct stat info = {};
    if (fstat(descriptor, &info) == 0 && S_ISREG(info.st_mode) &&
        (fcntl(descriptor, F_GETFL) & (O_ACCMODE | O_APPEND)) == O_RDWR)
      return true;
  }
  return false;
}

std::vector<std::string> OwnCommandLine() {
  std::vector<std::string> arguments =
      absl::StrSplit(ReadProcFile("/proc/self/cmdline"), absl::ByChar('\0'));
  if (!arguments.empty() && arguments.back().empty()) arguments.pop_back();
  return arguments;
}

}  // namespace cerebro
