// For bench/campaign: a corpus of 10,000 seeds that all add coverage, and a
// crash at the 200th input of a process that is not shaped like one.
//
// With $CRASH_LOG it appends the time of each crash, and of each process's
// first run, to that file as "c NANOSECONDS" and "r NANOSECONDS".

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { kSeeds = 10000, kRunsPerCrash = 200 };

__attribute__((section("__libfuzzer_extra_counters"),
               used)) static uint8_t counters[kSeeds];

static void Stamp(char event) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  const char* path = getenv("CRASH_LOG");
  FILE* log = path != NULL ? fopen(path, "a") : NULL;
  if (log == NULL) return;
  fprintf(log, "%c %lld%09ld\n", event, (long long)now.tv_sec, now.tv_nsec);
  fclose(log);
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static int runs;
  static int mutants;
  if (runs++ == 0) Stamp('r');
  // A seed is its number, twice, and padding.
  if (size >= 4 && memcmp(data, data + 2, 2) == 0) {
    counters[(data[0] | data[1] << 8) % kSeeds] = 1;
  } else if (++mutants == kRunsPerCrash) {
    Stamp('c');
    abort();
  }
  return 0;
}
