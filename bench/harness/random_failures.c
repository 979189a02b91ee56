// Fails a library's allocations at random: the baseline for -detect=alloc. The
// input decides which, so that a finding fails again. Link it with --wrap for
// each of the functions below.

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

int __real_LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);
void* __real_malloc(size_t size);
void* __real_calloc(size_t count, size_t size);
void* __real_realloc(void* block, size_t size);

static uint64_t state;
static uint64_t odds;  // One call in so many fails; 0 between runs.

static uint64_t Next(void) {
  state = state * 6364136223846793005 + 1442695040888963407;
  return state >> 33;
}

static bool Fails(void) { return odds != 0 && Next() % odds == 0; }

void* __wrap_malloc(size_t size) {
  return Fails() ? NULL : __real_malloc(size);
}

void* __wrap_calloc(size_t count, size_t size) {
  return Fails() ? NULL : __real_calloc(count, size);
}

void* __wrap_realloc(void* block, size_t size) {
  return Fails() ? NULL : __real_realloc(block, size);
}

int __wrap_LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static bool has_started;
  if (!has_started) __real_LLVMFuzzerTestOneInput((const uint8_t*)"<a/>", 4);
  has_started = true;
  state = 0;
  for (size_t i = 0; i < size; ++i) state = (state ^ data[i]) * 1099511628211;
  // From 64 to 8,192, so that most inputs get far before a failure.
  odds = (uint64_t)64 << Next() % 8;
  const int result = __real_LLVMFuzzerTestOneInput(data, size);
  odds = 0;
  return result;
}
