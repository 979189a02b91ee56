#ifndef CEREBRO_SANCOV_HOOKS_HOOK_MODE_H_
#define CEREBRO_SANCOV_HOOKS_HOOK_MODE_H_

#include <atomic>
#include <cstdint>

// Hooks run before main(), on any thread and inside signal handlers. Their
// state needs no constructor, and on a hot path they neither allocate, lock
// nor call libc: memcmp and its kin lead back into the hooks.

#define CEREBRO_HOOK extern "C" __attribute__((visibility("default")))
#define CEREBRO_WEAK_HOOK CEREBRO_HOOK __attribute__((weak))
#define CEREBRO_HIDDEN __attribute__((visibility("hidden")))
// For what the hooks read or write in a run. cerebro-run shares that section
// with the forks that run a program.
#define CEREBRO_RUN_STATE __attribute__((section(".bss.cerebro_run_state")))
#define CEREBRO_CALLER_PC() \
  reinterpret_cast<uintptr_t>(__builtin_return_address(0))

namespace cerebro::hooks {

// What the compare hooks do during a run. With no bit set they are idle.
enum ModeBit : uint8_t {
  kCount = 1,         // Count their calls.
  kRecord = 2,        // Fill the compare log.
  kValueProfile = 4,  // Mark how close the operands came.
  kWatch = 8,         // Report the sites of watches.h.
  kObserve = 16,      // Fill `observations`.
  kScrub = 32,        // Count their calls, and see stack_scrub.h.
};

// Zero whenever the engine, not the target, is running.
extern "C" CEREBRO_HIDDEN std::atomic<uint8_t> cerebro_hook_mode;

inline uint8_t Mode() {
  return cerebro_hook_mode.load(std::memory_order_relaxed);
}
inline void SetMode(uint8_t mode) {
  cerebro_hook_mode.store(mode, std::memory_order_relaxed);
}

inline bool StringHooksActive() {
  return __builtin_expect(
      (Mode() & (kRecord | kValueProfile | kWatch | kObserve)) != 0, 0);
}

}  // namespace cerebro::hooks

#endif  // CEREBRO_SANCOV_HOOKS_HOOK_MODE_H_
