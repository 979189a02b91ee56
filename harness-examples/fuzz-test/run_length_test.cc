// Fuzz tests beside a unit test, for a small run-length code.
//
//   example_fuzz_test                                 runs them all briefly
//   example_fuzz_test --fuzz=RunLength.RoundTrips     fuzzes one

#include <cstddef>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "cerebro/fuzz_test.h"

namespace {

struct Stretch {
  char byte;
  size_t length;
};

std::vector<Stretch> Compress(std::string_view text, size_t longest) {
  std::vector<Stretch> stretches;
  for (char byte : text) {
    if (stretches.empty() || stretches.back().byte != byte ||
        stretches.back().length == longest) {
      stretches.push_back({byte, 0});
    }
    ++stretches.back().length;
  }
  return stretches;
}

std::string Expand(const std::vector<Stretch>& stretches) {
  std::string text;
  for (const Stretch& stretch : stretches) {
    text.append(stretch.length, stretch.byte);
  }
  return text;
}

}  // namespace

// A type of one's own is made from types that Cerebro knows.
template <>
struct cerebro::Fuzzable<Stretch> {
  static Stretch Make(char byte, InRange<size_t, 1, 20> length) {
    return {byte, length};
  }
  static auto Split(const Stretch& stretch) {
    return std::tuple(stretch.byte, stretch.length);
  }
};

namespace {

TEST(RunLength, JoinsEqualBytes) { EXPECT_EQ(Compress("aaab", 9).size(), 2u); }

CEREBRO_FUZZ_TEST(RunLength, RoundTrips, const std::string& text,
                  cerebro::InRange<size_t, 1, 255> longest) {
  EXPECT_EQ(Expand(Compress(text, longest)), text);
}
CEREBRO_FUZZ_EXAMPLES(RunLength, RoundTrips, {"aaab", 2}, {"", 255});

CEREBRO_FUZZ_TEST(RunLength, NeedsNoMoreStretchesThanAnyOtherCode,
                  const std::vector<Stretch>& stretches) {
  EXPECT_LE(Compress(Expand(stretches), 20).size(), stretches.size());
}
CEREBRO_FUZZ_EXAMPLES(RunLength, NeedsNoMoreStretchesThanAnyOtherCode,
                      {std::vector<Stretch>{{'a', 3}, {'a', 20}}});

}  // namespace
