// Compiles the input as a pattern and matches it against its own start.

#include "pcre2.h"

#include <stdint.h>
#include <stdlib.h>

enum { kMaxSubject = 64, kMaxSteps = 1000 };

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  int error = 0;
  PCRE2_SIZE offset = 0;
  pcre2_code* pattern =
      pcre2_compile(data, size, PCRE2_NEVER_BACKSLASH_C, &error, &offset, NULL);
  if (pattern == NULL) return 0;

  pcre2_match_data* match = pcre2_match_data_create(16, NULL);
  pcre2_match_context* limits = pcre2_match_context_create(NULL);
  if (match == NULL || limits == NULL) abort();
  pcre2_set_match_limit(limits, kMaxSteps);
  pcre2_match(pattern, data, size < kMaxSubject ? size : kMaxSubject, 0, 0,
              match, limits);

  pcre2_match_context_free(limits);
  pcre2_match_data_free(match);
  pcre2_code_free(pattern);
  return 0;
}
