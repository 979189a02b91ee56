// Runs the input as Scheme, with the built-in procedures only.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "box/box.h"
#include "scheme.h"

static void Run(const uint8_t* data, size_t size) {
  char* source = calloc(size + 1, 1);
  memcpy(source, data, size);

  scheme* interpreter = scheme_init_new();
  scheme_set_input_port_file(interpreter, stdin);
  scheme_set_output_port_file(interpreter, stdout);
  scheme_load_string(interpreter, source);
  scheme_deinit(interpreter);
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  BoxRun(Run, data, size);
  return 0;
}
