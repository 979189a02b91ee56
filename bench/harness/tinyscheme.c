// Runs the input as Scheme, with the built-in procedures only.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "box/box.h"

// Debian has no package with its header.
typedef struct scheme scheme;
// NOLINTBEGIN(readability-identifier-naming)
scheme* scheme_init_new(void);
void scheme_set_input_port_file(scheme* interpreter, FILE* file);
void scheme_set_output_port_file(scheme* interpreter, FILE* file);
void scheme_load_string(scheme* interpreter, const char* source);
void scheme_deinit(scheme* interpreter);
// NOLINTEND(readability-identifier-naming)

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
