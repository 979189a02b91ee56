#ifndef CEREBRO_ENGINE_EXEC_ENGINE_FAILURE_H_
#define CEREBRO_ENGINE_EXEC_ENGINE_FAILURE_H_

#include <csignal>

#include "engine/process/channel.h"

// Tells the engine's own crashes from the target's. See crash_handlers.h for
// the namespace.
namespace fuzzer {

// For a worker's handler of a deadly signal, and with a null `signal` for a
// sanitizer's report.
bool IsEngineFailure(const cerebro::Channel& channel, const siginfo_t* signal);

// Has a crash of this thread end the process as the engine's failure. Its forks
// get the old handlers back.
void HandleWatcherCrashes();
// Undoes that. A child of fork() does it by itself.
void RestoreOldHandlers();

}  // namespace fuzzer

#endif  // CEREBRO_ENGINE_EXEC_ENGINE_FAILURE_H_
