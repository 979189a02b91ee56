// Code that takes failed calls well or badly. FIXED mends the first case.

#include <assert.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "library.h"

static char* volatile kept;
static volatile int sink;

NOINLINE static char* NewText(size_t size) {
  char* text = malloc(size + 1);
  if (text != NULL) memset(text, 0, size + 1);
  return text;
}

NOINLINE static void Release(char* block) { free(block); }

CASE(Unchecked) {
#if FIXED
  Release(NewText(1));  // So that the calls have other numbers.
  if (getenv("TRAP") != NULL && text[0] == '!') __builtin_trap();
#endif
  for (size_t i = 0; i < size; ++i) {
    kept = NewText(4);
#if FIXED == 1
    if (kept == NULL) return 0;
#elif FIXED == 2
    if (kept == NULL) abort();
#endif
    if (text[i] == 'U') kept[0] = 1;
    Release(kept);
  }
  return 0;
}

// Only the second call of the same wrapper is not checked.
CASE(SecondContext) {
  char* first = NewText(4);
  if (first == NULL) return 0;
  kept = NewText(4);
  kept[0] = 1;
  Release(kept);
  Release(first);
  return 0;
}

CASE(UncheckedStrdup) {
  kept = strdup(text);
  sink = (uint8_t)kept[0];
  Release(kept);
  return 0;
}

NOINLINE static void MakePair(void) {
  char* first = NewText(8);
  if (first == NULL) return;
  char* second = NewText(8);
  if (second == NULL) return;
  Release(second);
  Release(first);
}

// One leak by two paths, then a null pointer, and last a double free.
CASE(ThreeBugs) {
  MakePair();
  sink = 1;
  MakePair();
  kept = calloc(1, 2);
  kept[0] = 1;
  char* larger = realloc(kept, 64);
  if (larger == NULL) Release(kept);
  Release(larger != NULL ? larger : kept);
  return 0;
}

NOINLINE static char* Extend(char* block) {
  char* larger = realloc(block, 64);
  ++sink;
  return larger;
}

CASE(LosesOldBlock) {
  char* block = NewText(4);
  if (block != NULL) Release(Extend(block));
  return 0;
}

// The bug is behind a failure, and needs a byte that no plain run looks at.
CASE(BehindFailure) {
  kept = NewText(4);
  if (kept == NULL && size > 0 && (text[0] & 15) == 7) kept[0] = 1;
  Release(kept);
  return 0;
}

CASE(DamagesState) {
  static volatile int is_damaged;
  if (is_damaged && text[0] == 'd') sink = *(volatile uint8_t*)(kept = NULL);
  kept = NewText(4);
  if (kept == NULL && text[0] != 'd') is_damaged = 1;
  Release(kept);
  return 0;
}

CASE(FailsTwice) {
  kept = NewText(100);
  if (kept == NULL) {
    kept = NewText(10);
    kept[0] = 1;
  }
  Release(kept);
  return 0;
}

CASE(HangsAfterFailure) {
  kept = NewText(4);
  while (kept == NULL) ++sink;
  Release(kept);
  return 0;
}

NOINLINE static void Use(const char* table) { assert(table != NULL); }

CASE(BreaksInvariant) {
  kept = NewText(4);
  Use(kept);
  Release(kept);
  return 0;
}

CASE(TrustsRead) {
  const int descriptor = open("/dev/zero", O_RDONLY);
  const size_t count = read(descriptor, result, 4);
  close(descriptor);
  kept = count == 2 ? NULL : text;
  sink = (uint8_t)kept[0];
  return 0;
}

CASE(TrustsFwrite) {
  FILE* file = fopen("/dev/null", "w");
  kept =
      fwrite("abcd", 1, size % 2 + 3, file) == 0 && ferror(file) ? NULL : text;
  fclose(file);
  sink = (uint8_t)kept[0];
  return 0;
}

NOINLINE static void Die(void) {
  fputs("no memory\n", stderr);
  exit(1);
}

NOINLINE static char* MustAllocate(void) {
  char* block = malloc(8);
  if (block == NULL) abort();
  return block;
}

// Each way to give up, and calls that are not the library's to check.
CASE(Sound) {
  static char* table;
  if (table == NULL) memset(table = malloc(8), 0, 8);
  Release(MustAllocate());
  Release(MustAllocate());
  kept = NewText(1);
  if (kept == NULL) Die();
  Release(kept);
  kept = NewText(2);
  assert(kept != NULL);
  Release(kept);
  while ((kept = NewText(3)) == NULL) continue;
  Release(kept);
  fclose(fopen("/dev/null", "r"));
  kept = NewText(4);
  if (kept == NULL) return -1;
  Release(kept);
  return 0;
}

static void* (*volatile my_malloc)(size_t) = malloc;

// Three tests of an allocation, and one of something else right behind one.
CASE(Recovers) {
  char* direct = malloc(4);
  if (direct == NULL) {
    return puts("direct");
  }
  char* wrapped = NewText(4);
  if (!wrapped) {
    return puts("wrapped") + 1;
  }
  char* pointed = my_malloc(4);
  if (pointed == NULL) {
    return puts("pointed") + 2;
  }
  char* other = NewText(4);
  if (kept != NULL) {
    sink = puts("kept");
  }
  Release(direct), Release(wrapped), Release(pointed), Release(other);
  return 0;
}

CASE(CrashesAnyway) {
  Release(NewText(4));
  if (size > 2 && text[0] == '!') *(volatile char*)(kept = NULL) = 1;
  return 0;
}

// So deep that no context reaches the caller.
NOINLINE static void Refill(int depth) {
  if (depth == 0) kept = NewText(4);
  if (depth > 0) Refill(depth - 1);
  sink = depth;
}

#define CARELESS(name)                  \
  NOINLINE static void name(char tag) { \
    Refill(8);                          \
    kept[0] = tag;                      \
    Release(kept);                      \
  }
CARELESS(First)
CARELESS(Second)
CARELESS(Third)
CARELESS(Fourth)

CASE(FarCallers) {
  First(1);
  Second(2);
  Third(3);
  Fourth(4);
  return 0;
}

const struct Case kCases[] = {
    ROW(Unchecked),         ROW(SecondContext),   ROW(UncheckedStrdup),
    ROW(ThreeBugs),         ROW(BehindFailure),   ROW(FailsTwice),
    ROW(HangsAfterFailure), ROW(BreaksInvariant), ROW(TrustsRead),
    ROW(TrustsFwrite),      ROW(Sound),           ROW(DamagesState),
    ROW(Recovers),          ROW(LosesOldBlock),   ROW(CrashesAnyway),
    ROW(FarCallers),        {NULL, NULL}};
