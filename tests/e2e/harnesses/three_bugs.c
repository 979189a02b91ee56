// Three bugs: one that most inputs hit, one behind a keyword, and one behind
// single bytes. -DFIXED mends the second.

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define NOINLINE __attribute__((noinline))

static volatile int sink;
static int* volatile nowhere;

NOINLINE static void Shallow(void) {
  sink = 1;
  abort();
}

NOINLINE static void Overflow(size_t size) {
  volatile char* block = malloc(size);
#ifndef FIXED
  sink = block[size] == 0;
#endif
  free((char*)block);
}

NOINLINE static void Deep(void) { sink = *nowhere; }

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size < 2) return 0;
  if (data[0] >= 'a') Shallow();
  if (size >= 6 && memcmp(data, "HEADER", 6) == 0) Overflow(size);
  if (size >= 4 && data[0] == 'D') {
    sink = 2;
    if (data[1] == 'E') {
      sink = 3;
      if (data[2] == 'E') {
        sink = 4;
        if (data[3] == 'P') Deep();
      }
    }
  }
  return 0;
}
