// Checks that splitting a query into fields and decoding them never adds text.

#include <cstdint>
#include <cstdlib>
#include <string>
#include <vector>

#include "query.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  std::vector<std::string> fields(1);
  for (size_t i = 0; i < size; ++i) {
    if (data[i] == '&') {
      fields.emplace_back();
    } else {
      fields.back().push_back(static_cast<char>(data[i]));
    }
  }
  for (std::string& field : fields) {
    if (DecodeQuery(field.data(), field.size()) > field.size()) abort();
  }
  return 0;
}
