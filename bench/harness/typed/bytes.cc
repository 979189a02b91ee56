// The twin of tests.cc. The variable PROPERTY names the test.

#include <fuzzer/FuzzedDataProvider.h>

#include "properties.h"

static bool Holds(char property, FuzzedDataProvider input) {
  if (property == 'T')
    return RunLengthsRoundTrip(input.ConsumeRemainingBytesAsString());
  if (property == 'A') {
    const int port = input.ConsumeIntegral<int>();
    return PortRoundTrips(input.ConsumeRemainingBytesAsString(), port);
  }
  std::vector<int> numbers(input.remaining_bytes() / sizeof(int));
  if (!numbers.empty())
    input.ConsumeData(numbers.data(), numbers.size() * sizeof(int));
  return Sorts(numbers);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const char property = getenv("PROPERTY")[0];
  if (!Holds(property, {data, size})) abort();
  return 0;
}
