#ifndef CEREBRO_ENGINE_PROCESS_CHILDREN_H_
#define CEREBRO_ENGINE_PROCESS_CHILDREN_H_

#include <sys/types.h>

#include <algorithm>
#include <csignal>

namespace cerebro {

// These tell of a fault in the process that gets them.
inline constexpr int kCrashSignals[] = {SIGSEGV, SIGBUS, SIGABRT,
                                        SIGILL,  SIGFPE, SIGTRAP};
inline bool IsCrashSignal(int signal) {
  return std::ranges::count(kCrashSignals, signal) > 0;
}

// As fork(), for a process with one thread. Where that is safe it leaves out
// the handlers of pthread_atfork(), of which a sanitizer's are slow.
pid_t ForkQuietly();

// Has this process killed when its `parent` ends.
void DieWith(pid_t parent);

// For a subreaper: ends and reaps all of its children but `spared`, and then
// theirs.
void KillChildren(pid_t spared = 0);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_PROCESS_CHILDREN_H_
