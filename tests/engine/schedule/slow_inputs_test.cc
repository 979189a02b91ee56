#include "engine/schedule/slow_inputs.h"

#include <cstddef>
#include <cstdint>

#include "gtest/gtest.h"

namespace cerebro {
namespace {

// Typical runs have 10 bytes and cost 1. Every hundredth is the other kind.
// Returns the part of the time that those get.
double PartOfOthers(size_t size, int64_t cost) {
  SlowInputs slow;
  double typical = 0;
  double others = 0;
  for (int slice = 0; slice < 20000; ++slice) {
    slow.Update(typical + others, /*typical_size=*/10, /*typical_cost=*/1);
    for (int run = 0; run < 99 && slow.Allows(10); ++run, ++typical)
      slow.NoteRun(10, 1);
    if (!slow.Allows(size)) continue;
    slow.NoteRun(size, cost);
    others += cost;
  }
  return others / (typical + others);
}

TEST(SlowInputsTest, LongAndVerySlowInputsGetHalfOfTheTime) {
  EXPECT_NEAR(PartOfOthers(1000, 9900), 0.5, 0.01);
}

TEST(SlowInputsTest, InputsThatAreOnlyLongOrOnlySlowAreAllRun) {
  EXPECT_DOUBLE_EQ(PartOfOthers(1000, 198), 2.0 / 3);
  EXPECT_DOUBLE_EQ(PartOfOthers(20, 9801), 0.99);
}

}  // namespace
}  // namespace cerebro
