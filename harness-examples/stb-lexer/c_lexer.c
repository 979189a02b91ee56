// A harness for a real library: the C lexer of Debian's libstb-dev. It is a
// header, so compiling this file instruments it.

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define STB_C_LEXER_IMPLEMENTATION
#include <stb/stb_c_lexer.h>

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  // The lexer looks ahead, and relies on a terminator to stop it. In an open
  // string it reads on until its buffer for strings is full.
  enum { kStringsSize = 256, kTerminatorSize = 2 * kStringsSize };
  char* text = calloc(size + kTerminatorSize, 1);
  memcpy(text, data, size);

  char strings[kStringsSize];
  stb_lexer lexer;
  stb_c_lexer_init(&lexer, text, text + size, strings, sizeof(strings));
  while (stb_c_lexer_get_token(&lexer) && lexer.token != CLEX_parse_error &&
         lexer.parse_point < text + size) {
  }
  free(text);
  return 0;
}
