#ifndef CEREBRO_SANCOV_HOOKS_SITES_H_
#define CEREBRO_SANCOV_HOOKS_SITES_H_

#include <cstddef>
#include <cstdint>

#include "sancov-hooks/address_table.h"
#include "sancov-hooks/hook_mode.h"

// The places from which the target has called a compare hook.

namespace cerebro::hooks {

inline constexpr size_t kMaxSites = size_t{1} << 18;

// Holds return addresses.
extern CEREBRO_HIDDEN AddressTable<kMaxSites> sites;

// Compare-hook calls made in a mode with kCount. Unlike the 8-bit counters it
// does not wrap, so it can stand in for a run's time.
extern CEREBRO_HIDDEN uint64_t hook_calls;

// In a mode with kScrub, the hook that brings hook_calls to `call` passes its
// operands to `ring`. Those before it take no stack.
struct Alarm {
  uint64_t call = UINT64_MAX;
  void (*ring)(uint64_t a, uint64_t b) = nullptr;
};
extern CEREBRO_HIDDEN Alarm alarm;

// Whether `function` is a hook that the target can do without between
// recorded runs.
bool IsCompareHook(uintptr_t function);

}  // namespace cerebro::hooks

#endif  // CEREBRO_SANCOV_HOOKS_SITES_H_
