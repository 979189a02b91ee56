// Runs a program's main() in the box. The build renames that to program_main,
// and gives its command line as PROGRAM_ARGUMENTS.

#include "box/box.h"

int program_main(int count, char** arguments);

static void Run(const uint8_t* data, size_t size) {
  // Programs may write to their arguments; the box puts them back.
  static char words[][32] = {PROGRAM_ARGUMENTS};
  enum { kCount = sizeof words / sizeof words[0] };
  char* arguments[kCount + 1] = {NULL};
  for (int i = 0; i < kCount; ++i) arguments[i] = words[i];
  program_main(kCount, arguments);
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  BoxRun(Run, data, size);
  return 0;
}
