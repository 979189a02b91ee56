#ifndef CEREBRO_ENGINE_PROCESS_PROCESS_INFO_H_
#define CEREBRO_ENGINE_PROCESS_PROCESS_INFO_H_

#include <sys/types.h>

#include <cstdint>
#include <string>
#include <vector>

// What /proc says. Where it is not mounted, most of it reads as zero.

namespace cerebro {

struct ProcessState {
  bool is_alive = false;
  bool is_stopped = false;  // By a signal.
  bool is_held_by_debugger = false;
  int threads = 0;
  uint64_t rss_bytes = 0;
};

ProcessState ReadProcessState(pid_t pid);

// Whether the thread sleeps on a lock.
bool IsWaitingForLock(pid_t pid, pid_t thread);

// Of this program alone. Without /proc it is by getrusage(), which after an
// exec also counts the program before.
uint64_t OwnPeakRssBytes();
// By getrusage() in any case: quick, and safe in a signal handler.
uint64_t UsagePeakBytes();

bool IsUnderDebugger(pid_t pid);

// False if a copy of this process would lack its other threads or its debugger.
bool CanFork();

// Whether a timer is set, which a copy would lack too.
bool HasTimers();
// Whether a file is open for reading and writing. Copies would share it.
bool HasScratchFile();

// The arguments that this process was started with.
std::vector<std::string> OwnCommandLine();

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_PROCESS_PROCESS_INFO_H_
