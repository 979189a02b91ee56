// Compiles the input as JavaScript, and never runs it.

#include "mujs.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static void Ignore(js_State* state, const char* message) {}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  char* source = calloc(size + 1, 1);
  js_State* state = js_newstate(NULL, NULL, 0);
  if (source == NULL || state == NULL) abort();
  memcpy(source, data, size);

  js_setreport(state, Ignore);
  js_ploadstring(state, "input", source);

  js_freestate(state);
  free(source);
  return 0;
}
