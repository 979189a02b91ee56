// Puzzles made of compares. PUZZLE picks one by its first letter.

#define _GNU_SOURCE
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noinline))

static volatile int sink;

APART static void Words(const uint8_t* data, size_t size) {
  if (size >= 16 && memcmp(data, "sixteen-byte-key", 16) == 0) abort();
}

// The needle is not in the binary, so only the hook can tell it.
APART static void Needle(const uint8_t* data, size_t size) {
  if (memmem(data, size, getenv("PUZZLE"), strlen(getenv("PUZZLE")))) abort();
}

APART static void Number(const uint8_t* data, size_t size) {
  uint64_t value;
  if (size < sizeof(value)) return;
  memcpy(&value, data, sizeof(value));
  if (value == 0x91D2C3B4A5968778) abort();
}

APART static void Loop(const uint8_t* data, size_t size) {
#pragma clang loop unroll(disable) vectorize(disable)
  for (size_t i = 0; i < size; ++i) sink = data[i];
}

// Compares addresses, which differ from one process to the next.
APART static void Pointers(const uint8_t* data, size_t size) {
  char* copy = malloc(size + 1);
  memcpy(copy, data, size);
  copy[size] = 0;
  const volatile uintptr_t end = (uintptr_t)(copy + size);
  for (const char* at = copy; (uintptr_t)at < end; ++at) {
    if (*at == '(' && strncmp(at, "(key", 4) == 0) sink = 1;
    if (*at == ')' && (uintptr_t)at + 5 == end) sink = 2;
  }
  uintptr_t value = 0;
  memcpy(&value, copy, size < sizeof(value) ? size : sizeof(value));
  if (value == (uintptr_t)&value) sink = 3;
  free(copy);
}

// Two bugs of one kind. The second needs a shorter input than the first.
APART static void FirstBug(void) { abort(); }
APART static void SecondBug(void) {
  sink = 2;
  abort();
}
APART static void TwoBugs(const uint8_t* data, size_t size) {
  if (memmem(data, size, "<bug>", 5) != NULL) FirstBug();
  if (size < 12 && memchr(data, '<', size) != NULL) SecondBug();
}

APART static void Grammar(const uint8_t* data, size_t size) {
  if (size >= 6 && memcmp(data, "HEADER", 6) == 0) sink = 1;
  if (memmem(data, size, "trailer", 7) != NULL) sink = 2;
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static uint64_t digest;
  for (size_t i = 0; getenv("DIGEST") != NULL && i <= size; ++i) {
    digest = (digest + (i < size ? data[i] : 256)) * 0x9E3779B97F4A7C15;
    if (i == size) printf("%016llx\n", (unsigned long long)digest);
  }
  switch (getenv("PUZZLE")[0]) {
    case 'w':
      Words(data, size);
      break;
    case 's':
      Needle(data, size);
      break;
    case 'n':
      Number(data, size);
      break;
    case 'l':
      Loop(data, size);
      break;
    case 'p':
      Pointers(data, size);
      break;
    case 't':
      TwoBugs(data, size);
      break;
    default:
      break;
    case 'g':
      Grammar(data, size);
      break;
  }
  return 0;
}
