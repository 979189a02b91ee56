#ifndef CEREBRO_ENGINE_HEAP_FAST_RUN_H_
#define CEREBRO_ENGINE_HEAP_FAST_RUN_H_

#include <cstdint>

namespace cerebro {

// The run in progress, if it takes the fast paths under ASan.
struct FastRun {
  bool IsOnThisThread() const { return __builtin_thread_pointer() == thread; }

  void* thread;         // Null between such runs.
  uintptr_t stack_top;  // The target's frames are below it.
};

inline FastRun fast_run;

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_HEAP_FAST_RUN_H_
