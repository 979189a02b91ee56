// Stands in for an engine that costs nothing: the limit of bench/speed. It is
// linked with fixed_work.c, and is ended from outside.

#include <malloc.h>
#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerInitialize(int* argc, char*** argv);
int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);

int main(int argc, char** argv) {
  // Freed memory stays in the heap, as under Cerebro.
  mallopt(M_MMAP_THRESHOLD, 16 << 20);
  mallopt(M_TRIM_THRESHOLD, 32 << 20);
  LLVMFuzzerInitialize(&argc, &argv);
  for (uint64_t run = 0;; ++run)
    LLVMFuzzerTestOneInput((const uint8_t*)&run, sizeof(run));
}
