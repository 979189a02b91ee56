#ifndef CEREBRO_ENGINE_PROCESS_PROCESS_INFO_H_
#define CEREBRO_ENGINE_PROCESS_PROCESS_INFO_H_

#include <sys/types.h>

#include <cstdint>
#include <string>
#include <vector>

// What /proc says. Where it is not mounted, everything reads as zero.

namespace cerebro {

struct ProcessState {
  bool is_alive = false;
  bool is_paused = false;  // By a signal or a debugger.
  int threads = 0;
  uint64_t rss_bytes = 0;
};

ProcessState ReadProcessState(pid_t pid);

// Whether the thread sleeps on a lock.
bool IsWaitingForLock(pid_t pid, pid_t thread);

// Of this program alone: getrusage() also counts the one that launched it.
uint64_t OwnPeakRssBytes();

bool IsUnderDebugger(pid_t pid);

// False if a copy of this process would lack its other threads or its debugger.
bool CanFork();

// The arguments that this process was started with.
std::vector<std::string> OwnCommandLine();

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_PROCESS_PROCESS_INFO_H_
