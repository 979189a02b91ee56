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
    for (int run = 0; run < 99 && !slow.Skips(10); ++run, ++typical)
      slow.NoteRun(10, 1);
    if (slow.Skips(size)) continue;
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

TEST(SlowInputsTest, SomeRunEvenIfAllMutantsAreLong) {
  SlowInputs slow;
  slow.Update(/*elapsed=*/0, /*typical_size=*/10, /*typical_cost=*/1);
  slow.NoteRun(1000, 9900);
  slow.Update(/*elapsed=*/9900, /*typical_size=*/10, /*typical_cost=*/1);
  int runs = 0;
  for (int i = 0; i < 170; ++i) runs += !slow.Skips(1000);
  EXPECT_EQ(runs, 10);
}

}  // namespace
}  // namespace cerebro
