#ifndef CEREBRO_ENGINE_HEAP_SEAM_H_
#define CEREBRO_ENGINE_HEAP_SEAM_H_

#include <cstddef>

#include "engine/heap/fast_heap.h"

// Stands between the target and ASan's allocator. ASan's functions are patched
// to jump here, and get each call that the fast heap does not take, with the
// stack unchanged. So an allocator of the target's own is left alone.

namespace cerebro::seam {

// Call before the target's constructors, if that is possible. It patches
// nothing without ASan, or if it is given a reason, such as that other threads
// are running.
void Open(const char* why_not);

// Why there is no fast heap under ASan; null if there can be one.
const char* WhyNoFastHeap();
// Likewise for what the target has been seen to do since.
const char* WhyFastHeapStopped();

// Returns the heap for the thread that has called Open(), or null if there is a
// reason against it. It takes `most_bytes` at most, in blocks that are smaller
// than `largest_block`. The engine's other malloc hook has to be in place.
FastHeap* StartFastHeap(size_t most_bytes, size_t largest_block);

// What the sanitizer has allocated, without that stopping the fast heap.
size_t AllocatedBytes();

// Null until that has returned it.
FastHeap* StartedHeap();

}  // namespace cerebro::seam

#endif  // CEREBRO_ENGINE_HEAP_SEAM_H_
