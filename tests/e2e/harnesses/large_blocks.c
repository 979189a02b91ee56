// Takes large blocks in every run, and aborts unless they are as good as new.
// With $BUG set, its tenth run has that bug.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>

enum { kSize = 1 << 20, kPage = 4096, kBuggyRun = 10 };

static void Expect(const volatile char* block, char value) {
  for (size_t at = 0; at < kSize; at += kPage / 2) {
    if (block[at] != value) abort();
  }
}

static long Faults(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_minflt;
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static int runs;
  static char* volatile earlier;
  const char* bug = ++runs == kBuggyRun ? getenv("BUG") : NULL;
  if (bug == NULL) bug = "";
  if (strcmp(bug, "heap-use-after-free") == 0) earlier[kSize / 2] = 1;
  if (strcmp(bug, "double-free") == 0) free(earlier);

  prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
  const long faults = Faults();
  char* volatile first = calloc(kSize, 1);
  char* volatile second = calloc(kSize, 1);
  Expect(first, 0);
  Expect(second, 0);
  memset(first, 1, kSize);
  memset(second, 2, kSize);
  if (runs == kBuggyRun)
    fprintf(stderr, "page faults: %ld\n", Faults() - faults);
  if (strcmp(bug, "heap-buffer-overflow") == 0) first[kSize] = 1;
  char* grown = realloc(first, kSize + kPage);
  Expect(grown, 1);
  free(grown);
  Expect(second, 2);
  free(earlier = second);
  return 0;
}
