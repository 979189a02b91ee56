#include <stddef.h>
#include <stdint.h>
#include <string.h>

// Reads one byte too many after a magic word.
int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  return size >= 5 && memcmp(data, "MAGIC", 5) == 0 && data[size] == 1;
}
