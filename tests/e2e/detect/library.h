#ifndef CEREBRO_TESTS_E2E_DETECT_LIBRARY_H_
#define CEREBRO_TESTS_E2E_DETECT_LIBRARY_H_

#include <stddef.h>
#include <stdint.h>

struct Case {
  const char* name;
  // `text` ends with a zero, and `result` has 8 bytes. Returns 0 for success.
  int (*run)(char* text, size_t size, uint8_t* result);
};

// The last has no name.
#ifdef __cplusplus
extern "C" const Case kCases[];
#else
extern const struct Case kCases[];
#endif

#define NOINLINE __attribute__((noinline))
#define CASE(name) \
  NOINLINE static int name(char* text, size_t size, uint8_t* result)
#define ROW(name) \
  { #name, name }

#endif  // CEREBRO_TESTS_E2E_DETECT_LIBRARY_H_
