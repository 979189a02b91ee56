// A harness for -fsanitize-coverage=trace-pc-guard, which older build scripts
// use. It has no compare hooks, so edges alone lead to the planted abort.

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

static volatile int depth;  // Keeps the optimiser from merging the branches.

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size < 4 || data[0] != 'Q') return 0;
  depth = 1;
  if (data[1] != 'U') return 0;
  depth = 2;
  if (data[2] != 'I') return 0;
  depth = 3;
  if (data[3] == 'T') abort();
  return 0;
}
