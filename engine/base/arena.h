#ifndef CEREBRO_ENGINE_BASE_ARENA_H_
#define CEREBRO_ENGINE_BASE_ARENA_H_

#include <cstddef>

// The engine's own heap. Sharing malloc with the target would expose the
// engine to the target's heap corruption and held locks, show its allocations
// to the sanitizers, and hide how much of the process's memory is the
// target's. Not thread-safe: the engine has one thread.

namespace cerebro::arena {

// Aligned to 16 bytes. Ends the process if there is no memory.
void* Allocate(size_t size);
void Free(void* block);

// As mmap(), for all that the engine may unmap again. It lies far from the
// target's blocks, or a stale pointer of the engine's could come to point into
// one, and hide its leak.
void* MapAside(size_t size, int access, int flags, int descriptor = -1);

// Whether `address` is where MapAside() puts things.
bool IsAside(const void* address);

// Called, in place of _exit(1), when there is no memory.
extern void (*exit_for_lack_of_memory)();

// The most memory that the arena has held at any time.
size_t PeakBytes();

}  // namespace cerebro::arena

#endif  // CEREBRO_ENGINE_BASE_ARENA_H_
