#ifndef CEREBRO_ENGINE_EXEC_STACK_TRACE_H_
#define CEREBRO_ENGINE_EXEC_STACK_TRACE_H_

#include <cstdint>

// Both are for signal handlers. See crash_handlers.h for the namespace.

namespace fuzzer {

// Logs the calling thread's stack in the sanitizers' format, with names if a
// runtime is linked in.
void PrintStackTrace();

// Returns a hash of the calling thread's innermost return addresses, which is
// the same in every process of one program. Never 0.
uint64_t StackFingerprint();

}  // namespace fuzzer

#endif  // CEREBRO_ENGINE_EXEC_STACK_TRACE_H_
