// Takes a large block in every run, and says in which runs that faulted pages.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>

enum { kSize = 256 << 10, kPages = kSize / 4096 };

static long Faults(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_minflt;
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
  const long faults = Faults();
  char* volatile blocks[3];
  for (int i = 0; i < 3; ++i) blocks[i] = memset(malloc(kSize), 1, kSize);
  for (int i = 0; i < 3; ++i) free(blocks[i]);
  putchar(Faults() - faults > kPages ? 'F' : '.');
  return 0;
}
