#include "engine/exec/heap.h"

#include <cstdlib>

#include "engine/exec/sanitizer.h"

namespace cerebro {

// Once it has seen a mapped block freed, glibc takes smaller ones from its
// heap, and trims that only beyond twice the size. It learns up to 32 MiB.
void KeepFreedHeap() {
  constexpr size_t kBytes = size_t{16} << 20;
  if (SanitizerOwnsHeap()) return;
  void* volatile block = malloc(kBytes);
  free(block);
}

}  // namespace cerebro
