// Plants uses of unwritten memory, for bench/detect. It is included ahead of
// each source file. The memset() to zero or the calloc() that the variable
// UNWRITTEN names, as FILE:LINE, does no zeroing. With "list" there, each
// prints its name.

#ifndef CEREBRO_BENCH_HARNESS_UNWRITTEN_H_
#define CEREBRO_BENCH_HARNESS_UNWRITTEN_H_

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__attribute__((no_sanitize("coverage"), noinline, unused)) static int IsPlanted(
    int* state, const char* place) {
  if (*state != 0) return *state > 0;
  const char* const chosen = getenv("UNWRITTEN");
  if (chosen != NULL && strcmp(chosen, "list") == 0)
    fprintf(stderr, "zeroes: %s\n", place);
  *state = chosen != NULL && strcmp(chosen, place) == 0 ? 1 : -1;
  return *state > 0;
}

#define UNWRITTEN_TEXT(line) #line
#define UNWRITTEN_PLACE(line) __FILE_NAME__ ":" UNWRITTEN_TEXT(line)
#define IS_PLANTED()                              \
  ({                                              \
    static int state;                             \
    IsPlanted(&state, UNWRITTEN_PLACE(__LINE__)); \
  })

#define memset(bytes, value, size)                             \
  (__builtin_constant_p(value) && (value) == 0 && IS_PLANTED() \
       ? (void*)(bytes)                                        \
       : memset(bytes, value, size))
#define calloc(count, size) \
  (IS_PLANTED() ? malloc((size_t)(count) * (size)) : calloc(count, size))

#endif  // CEREBRO_BENCH_HARNESS_UNWRITTEN_H_
