// A C++ harness that uses the library's templates, as the engine does. It
// throws once the provider yields the right number and word. With IDLE set it
// returns at once.

#include <fuzzer/FuzzedDataProvider.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (getenv("IDLE") != nullptr) return 0;
  FuzzedDataProvider provider(data, size);
  if (provider.ConsumeIntegral<uint8_t>() != 0x5A) return 0;
  std::vector<std::string> words;
  words.push_back(provider.ConsumeBytesAsString(4));
  std::vector<uint32_t> sizes(words[0].size() + 1);
  sizes.push_back(size);
  std::sort(sizes.begin(), sizes.end());
  std::map<std::string, int> counts;
  ++counts[words[0]];
  if (words[0] == "open") throw std::runtime_error("planted");
  return 0;
}
