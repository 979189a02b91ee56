// Demangles the input as a C++ symbol, as c++filt does.

#include "demangle.h"

#include <setjmp.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

// Substitutions let a short symbol expand exponentially.
enum { kMaxOutputBytes = 1 << 16 };

typedef struct {
  size_t written;
  jmp_buf give_up;
} Output;

static void Discard(const char* text, size_t size, void* context) {
  Output* output = context;
  output->written += size;
  if (output->written > kMaxOutputBytes) longjmp(output->give_up, 1);
}

// The callback interface uses no heap, so jumping out of it leaks nothing.
static void Demangle(const char* symbol) {
  Output output;
  output.written = 0;
  if (setjmp(output.give_up)) return;
  cplus_demangle_v3_callback(symbol, DMGL_PARAMS | DMGL_ANSI | DMGL_TYPES,
                             Discard, &output);
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  char* symbol = calloc(size + 1, 1);
  if (symbol == NULL) abort();
  memcpy(symbol, data, size);
  Demangle(symbol);
  free(symbol);
  return 0;
}
