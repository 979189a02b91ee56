#ifndef CEREBRO_ENGINE_HEAP_KEPT_HEAP_H_
#define CEREBRO_ENGINE_HEAP_KEPT_HEAP_H_

#include <cstddef>

namespace cerebro {

// Has glibc keep freed memory for the next run. Otherwise a target that takes a
// few hundred KiB may spend half of its time in page faults. But a use after
// free then no longer meets unmapped memory, so only RunPolicy turns this on.
class KeptHeap {
 public:
  static constexpr size_t kMostBytes = size_t{32} << 20;

  // Returns false under a sanitizer's heap or the user's own settings of
  // glibc's, and the other methods must then not be called.
  static bool IsPossible();

  void Keep();
  // From now on each large block is mapped by itself, as in a new process.
  void Release();
  // The heap of another thread shrinks only once that thread frees a block. So
  // with threads, the first run after Release() is not quite as in a new
  // process.
  static bool MayHaveHadThreads();

 private:
  void* plugs_ = nullptr;  // A list of blocks that fill the heap's free space.
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_HEAP_KEPT_HEAP_H_
