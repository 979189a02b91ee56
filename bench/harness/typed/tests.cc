#include <cerebro/fuzz_test.h>

#include "properties.h"

CEREBRO_FUZZ_TEST(Typed, Text, const std::string& text) {
  EXPECT_TRUE(RunLengthsRoundTrip(text));
}

CEREBRO_FUZZ_TEST(Typed, Address, const std::string& host, int port) {
  EXPECT_TRUE(PortRoundTrips(host, port));
}

CEREBRO_FUZZ_TEST(Typed, Numbers, const std::vector<int>& numbers) {
  EXPECT_TRUE(Sorts(numbers));
}
