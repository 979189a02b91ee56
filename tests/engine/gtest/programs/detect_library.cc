// What detect_tests.cc tests.

#include <cstdlib>

extern "C" {

char* CopyOrNull(int size) { return static_cast<char*>(malloc(size % 8 + 9)); }

char* CopyOrCrash(int size) {
  char* const copy = CopyOrNull(size);
  if (size > 100) *copy = 0;
  return copy;
}

int ReadsUnwritten(int size) {
  char* const copy = CopyOrNull(size);
  if (size < 50) *copy = 0;
  int result = 0;
  if (*copy == 'A') ++result;  // NOLINT(clang-analyzer-core.*)
  free(copy);
  return result;
}
}
