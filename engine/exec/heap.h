#ifndef CEREBRO_ENGINE_EXEC_HEAP_H_
#define CEREBRO_ENGINE_EXEC_HEAP_H_

namespace cerebro {

// Has glibc keep freed memory for the next run. Otherwise a target that takes a
// few hundred KiB may spend half of its time in page faults. Settings of the
// user's own, and other allocators, are not affected.
void KeepFreedHeap();

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_EXEC_HEAP_H_
