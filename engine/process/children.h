#ifndef CEREBRO_ENGINE_PROCESS_CHILDREN_H_
#define CEREBRO_ENGINE_PROCESS_CHILDREN_H_

#include <sys/types.h>

namespace cerebro {

// Whether `signal` tells of a fault in the process that gets it.
bool IsCrashSignal(int signal);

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
