#include <array>

#include "engine/base/random.h"
#include "engine/heap/asan_chunk.h"
#include "gtest/gtest.h"

namespace cerebro::asan {
namespace {

TEST(ShadowTest, ARangeIsClearIfEachOfItsBytesIs) {
  Random random(1);
  std::array<uint8_t, 80> shadow = {};
  shadow_offset = reinterpret_cast<uintptr_t>(shadow.data());
  int clear_ranges = 0;
  for (int round = 0; round < 100000; ++round) {
    shadow.fill(0);
    for (int i = 0; i < 2; ++i) {
      shadow[random.Below(64)] =
          random.OneIn(2) ? random.Below(kGranule) : kRedZone;
    }
    const size_t begin = random.Below(256);
    const size_t size = 1 + random.Below(size_t{1} << random.Below(9));
    bool is_clear = true;
    for (size_t at = begin; at < begin + size; ++at) {
      const auto state = static_cast<int8_t>(shadow[at / kGranule]);
      is_clear &= state == 0 || static_cast<int>(at % kGranule) < state;
    }
    clear_ranges += is_clear ? 1 : 0;
    ASSERT_EQ(IsClear(reinterpret_cast<void*>(begin), size), is_clear)
        << begin << " + " << size;
  }
  EXPECT_GT(clear_ranges, 50000);
  EXPECT_LT(clear_ranges, 95000);
}

}  // namespace
}  // namespace cerebro::asan
