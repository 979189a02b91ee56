// Passes the input to the function of a library that the variable CASE names.

#include <cerebro/observe.h>
#include <stdlib.h>
#include <string.h>

#include "library.h"

static char* volatile copy;

__attribute__((noinline)) static void Copy(const uint8_t* data, size_t size) {
  copy = malloc(size + 1);
  memcpy(copy, data, size);
  copy[size] = '\0';
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const char* const name = getenv("CASE");
  Copy(data, size);
  uint8_t result[8] = {0};
  for (const struct Case* it = kCases; it->name != NULL; ++it) {
    // A harness's own check cannot tell an honest error from a wrong result.
    if (strcmp(it->name, name) == 0 && it->run(copy, size, result) != 0)
      abort();
  }
  CerebroObserve(result, sizeof(result));
  free(copy);
  return 0;
}
