// Tests with saved inputs, seeds and settings. FIXED=1 in the environment mends
// their bugs.

#include <cstdlib>
#include <cstring>

#include "cerebro/fuzz_test.h"
#include "types.h"

namespace {

const bool kIsBuggy = getenv("FIXED") == nullptr;

CEREBRO_FUZZ_TEST(Port, IsAllowed, int port) {
  EXPECT_FALSE(kIsBuggy && port == 8080);
}

CEREBRO_FUZZ_TEST(Port, IsSound, int port) {
  if (port == 1234) {
    EXPECT_GT(port, 0);
  }
}

CEREBRO_FUZZ_TEST(Port, DISABLED_IsClosed, int) { FAIL(); }

CEREBRO_FUZZ_TEST(Mode, IsKnown, sample::Access access) {
  EXPECT_FALSE(kIsBuggy && access == sample::Access::kRead);
}

// No compare gives it away.
bool IsHashOf(const std::string& text, const char* secret) {
  size_t hashes[2] = {};
  for (const char c : text) hashes[0] = (hashes[0] ^ c) * 0x100000001B3;
  for (; *secret != '\0'; ++secret)
    hashes[1] = (hashes[1] ^ (*secret - 1)) * 0x100000001B3;
  return hashes[0] == hashes[1];
}

CEREBRO_FUZZ_TEST(Set, FromSeeds, const std::string& text, int level) {
  EXPECT_FALSE(kIsBuggy && IsHashOf(text, "tffe!pof") && level == 9);
}
CEREBRO_FUZZ_SETTINGS(Set, FromSeeds).Seeds("seeds");

CEREBRO_FUZZ_TEST(Set, FromWords, const std::string& first,
                  const std::string& second) {
  if (!IsHashOf(first, "gspn.gjmf")) return;
  EXPECT_FALSE(kIsBuggy && IsHashOf(second, "gspn.dpef"));
}
CEREBRO_FUZZ_SETTINGS(Set, FromWords)
    .Dictionary("words.dict")
    .Tokens({"from-code"});

CEREBRO_FUZZ_TEST(Set, IsBrief, const std::string& text) {
  EXPECT_LE(text.size(), 300u);
}
CEREBRO_FUZZ_SETTINGS(Set, IsBrief).Runs(700).Flag("-max_len=300");

}  // namespace
