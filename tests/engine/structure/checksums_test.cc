#include "engine/structure/checksums.h"

#include <cstring>
#include <memory>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "sancov-hooks/sites.h"

namespace cerebro {
namespace {

// Plays a target that compares the input's first byte with one that it
// computes.
class ChecksumsTest : public ::testing::Test {
 protected:
  static constexpr uintptr_t kPc = 0x1234;
  static constexpr uint8_t kStored = 1;

  ChecksumsTest() {
    const auto log = std::make_unique<hooks::CompareLog>();
    *log->integers.Append() = {
        kStored, kStored, hooks::sites.Number(kPc),         0,
        0,       1,       hooks::IntegerCompare::kVariables};
    checksums_.BeginTrial(*log, input_);
    for (const uint8_t computed : {2, 3}) Repair(computed, /*gains=*/true);
    checksums_.EndTrial();
    EXPECT_EQ(checksums_.size(), 1U);
  }

  void Repair(uint64_t computed, bool gains) {
    std::string mutant = input_ + "more";
    std::string* const texts[] = {&mutant};
    Checksums::Repair repair(checksums_, input_, /*focus=*/2);
    Compare(kStored, computed);
    repair.Step(texts, [] { return Checksums::Repair::Path{1, 10, 5}; });
    ASSERT_EQ(static_cast<uint8_t>(mutant[0]), computed);
    Compare(computed, computed);
    repair.Step(texts, [=] {
      return Checksums::Repair::Path{2, gains ? 15U : 5U, 0};
    });
  }

  // Each `period`th repair shortens the run.
  bool IsKept(int values, int period) {
    for (int i = 0; i < 3000; ++i) Repair(128 + i % values, i % period != 0);
    checksums_.DropHopeless();
    return !checksums_.empty();
  }

 private:
  static void Compare(uint64_t stored, uint64_t computed) {
    hooks::watches.Reset();
    if (hooks::Mismatch* mismatch =
            hooks::watches.OnCheck(kPc, stored != computed)) {
      mismatch->size = 0;
      std::memcpy(mismatch->operands[0], &stored, sizeof(stored));
      std::memcpy(mismatch->operands[1], &computed, sizeof(computed));
    }
  }

  const std::string input_ = {kStored, 'a', 'b'};
  Checksums checksums_;
};

TEST(ChecksumTrialTest, OneThatShowsNothingComesAgainEverMoreRarely) {
  const auto log = std::make_unique<hooks::CompareLog>();
  *log->integers.Append() = {7, 7, hooks::sites.Number(0x5678),      0,
                             0, 1, hooks::IntegerCompare::kVariables};
  Checksums checksums;
  std::vector<int> trials;
  for (int seed = 1; seed <= 100; ++seed) {
    if (!checksums.BeginTrial(*log, "ab\7").empty()) trials.push_back(seed);
    checksums.EndTrial();
  }
  EXPECT_EQ(trials, (std::vector{1, 2, 3, 4, 8, 16, 32, 64}));
}

TEST_F(ChecksumsTest, ACompareWithFewValuesThatGuardsNothingIsDropped) {
  EXPECT_FALSE(IsKept(/*values=*/20, /*period=*/2));
}

TEST_F(ChecksumsTest, OneThatTakesRunsFurtherIsKept) {
  EXPECT_TRUE(IsKept(/*values=*/20, /*period=*/4));
}

// As the last thing that the target does, it may skip a long error message.
TEST_F(ChecksumsTest, ASumIsKeptThoughItShortensRuns) {
  EXPECT_TRUE(IsKept(/*values=*/128, /*period=*/1));
}

}  // namespace
}  // namespace cerebro
