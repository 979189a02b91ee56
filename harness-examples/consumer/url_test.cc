#include "url.h"

#include <cerebro/fuzz_test.h>

TEST(Url, ParsesThePort) { EXPECT_EQ(Parse("example.com:80").port, 80); }

CEREBRO_FUZZ_TEST(Url, RoundTrips, const std::string& host, int port) {
  EXPECT_EQ(Parse(Format(host, port)).port, port);
}
