// Runs the input as JavaScript.

#include <stdlib.h>
#include <string.h>

#include "box/box.h"
#include "mujs.h"

static void Ignore(js_State* state, const char* message) {}

static void Run(const uint8_t* data, size_t size) {
  char* source = calloc(size + 1, 1);
  memcpy(source, data, size);

  js_State* state = js_newstate(NULL, NULL, 0);
  js_setreport(state, Ignore);
  js_dostring(state, source);
  js_freestate(state);
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  BoxRun(Run, data, size);
  return 0;
}
