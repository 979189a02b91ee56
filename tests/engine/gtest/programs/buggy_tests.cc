// Fuzz tests with planted bugs. FIXED=1 in the environment mends Bug.Needle.

#include <unistd.h>

#include <cstdlib>
#include <stdexcept>
#include <thread>

#include "cerebro/fuzz_test.h"

namespace {

const bool kIsBuggy = getenv("FIXED") == nullptr;

enum class Method { kGet, kPut = 7, kPost = 404 };

TEST(Bug, PlainTestOfTheSameSuite) { EXPECT_GT(getpid(), 0); }

CEREBRO_FUZZ_TEST(Bug, Needle, const std::string& host, int port) {
  if (port == 48151623 && host == "metrics.internal") {
    EXPECT_FALSE(kIsBuggy);
  }
}

CEREBRO_FUZZ_TEST(Bug, DeepNeedle, std::string_view name,
                  const std::vector<std::pair<Method, uint64_t>>& calls,
                  std::optional<cerebro::InRange<int, -5000, 900000>> quota) {
  if (name != "superuser" || !quota || *quota != 771177) return;
  for (const auto& [method, key] : calls) {
    if (method == Method::kPost) {
      ASSERT_NE(key, 0xFEEDFACE12345678u);
    }
  }
}

CEREBRO_FUZZ_TEST(Bug, Prefix, const std::string& token, int64_t id) {
  EXPECT_FALSE(token.rfind("Bearer ", 0) == 0 && id == -77123456789);
}

CEREBRO_FUZZ_TEST(Bug, Shallow, const std::vector<int>& numbers, bool) {
  for (int number : numbers) ASSERT_LE(number, 1000) << "too large";
}

CEREBRO_FUZZ_TEST(Bug, TwoBugs, uint32_t code) {
  EXPECT_NE(code, 0x11223344u);
  EXPECT_NE(code, 0x55667788u);
}

CEREBRO_FUZZ_TEST(Bug, Overrun, cerebro::Bytes data, int) {
  if (data.size() < 3 || data[0] != 'P') return;
  [[maybe_unused]] const volatile uint8_t next = data[data.size()];
}

CEREBRO_FUZZ_TEST(Bug, Throws, uint8_t index) {
  if (index >= 10) throw std::out_of_range("no such slot");
}

CEREBRO_FUZZ_TEST(Bug, Hangs, bool waits) {
  if (waits) pause();
}

CEREBRO_FUZZ_TEST(Bug, OnAnotherThread, int number) {
  std::thread([number] { EXPECT_LT(number, 50); }).join();
}

CEREBRO_FUZZ_TEST(Bug, OnlyInAnExample, const std::string& text, int number) {
  EXPECT_NE(std::hash<std::string>()(text + std::to_string(number)),
            std::hash<std::string>()("secret99"));
}
CEREBRO_FUZZ_EXAMPLES(Bug, OnlyInAnExample, {"fine", 1});
CEREBRO_FUZZ_EXAMPLES(Bug, OnlyInAnExample, {"", 2}, {"secret", 99});

CEREBRO_FUZZ_TEST(Bug, BadExample, cerebro::InRange<int, 1, 9> digit) {
  EXPECT_LE(digit, 9);
}
CEREBRO_FUZZ_EXAMPLES(Bug, BadExample, {10});

CEREBRO_FUZZ_TEST(Sound, Skips, int divisor) {
  if (divisor == 0) GTEST_SKIP();
  EXPECT_EQ(0 / divisor, 0);
}

class Prepared : public testing::Test {
 protected:
  void SetUp() override { limit_ = 77; }
  int limit_ = 0;
};

CEREBRO_FUZZ_TEST_F(Prepared, SeesItsFixture, uint16_t number) {
  EXPECT_LE(number, limit_);
}

}  // namespace
