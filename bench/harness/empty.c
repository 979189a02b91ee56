// Does nothing, so that only the engine's own cost is left.

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) { return 0; }
