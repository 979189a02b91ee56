// Compiles the input as C, and never runs it.

#include <stdlib.h>
#include <string.h>

#include "box/box.h"
#include "libtcc.h"

static void Ignore(void* context, const char* message) { BoxSpend(100); }

static void Compile(const uint8_t* data, size_t size) {
  char* source = calloc(size + 1, 1);
  memcpy(source, data, size);

  TCCState* state = tcc_new();
  tcc_set_error_func(state, NULL, Ignore);
  tcc_set_options(state, "-nostdinc -nostdlib");
  tcc_set_output_type(state, TCC_OUTPUT_OBJ);
  tcc_compile_string(state, source);
  tcc_delete(state);
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  BoxRun(Compile, data, size);
  return 0;
}
