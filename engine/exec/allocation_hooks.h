#ifndef CEREBRO_ENGINE_EXEC_ALLOCATION_HOOKS_H_
#define CEREBRO_ENGINE_EXEC_ALLOCATION_HOOKS_H_

#include <cstdint>

#include "absl/types/span.h"
#include "engine/process/channel.h"
#include "engine/process/ending.h"

// What the engine does at the target's allocations. See crash_handlers.h for
// the namespace.
namespace fuzzer {

// Call once. Holds each to Limits::malloc_mb, and keeps allocation_balance.
void InstallAllocationHooks(cerebro::Channel& channel,
                            const cerebro::Limits& limits);

// Whether the target's malloc can be held to that limit.
bool CanLimitAllocations();

// From now on, notes after which allocations the process grows. That is slow.
void StartAllocationProfile();
// The stack that most of the growth has followed; empty if there is none.
absl::Span<const uintptr_t> HeaviestAllocation();

// Unless it is null, hears of each block that a sanitizer allocates or frees.
extern void (*block_listener)(const void* block, bool is_new);

// A sanitizer's allocations minus its frees, since this was last zeroed.
extern int64_t allocation_balance;

}  // namespace fuzzer

#endif  // CEREBRO_ENGINE_EXEC_ALLOCATION_HOOKS_H_
