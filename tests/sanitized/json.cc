// Parses the input as JSON, and writes it out again.

#include <cstdint>
#include <nlohmann/json.hpp>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  constexpr size_t kMaxSize = 1000;  // Writing recurses.
  if (size > kMaxSize) return -1;
  return nlohmann::json::parse(data, data + size, nullptr, false)
      .dump()
      .empty();
}
