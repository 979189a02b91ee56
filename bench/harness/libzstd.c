// Decompresses Zstandard frames, up to 256 KiB.

#include <stdint.h>
#include <zstd.h>

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static char plain[256 << 10];
  ZSTD_decompress(plain, sizeof(plain), data, size);
  return 0;
}
