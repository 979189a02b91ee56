#include <cstddef>
#include <cstdint>

#include "url.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  Parse({reinterpret_cast<const char*>(data), size});
  return 0;
}
