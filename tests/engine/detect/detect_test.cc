#include <cmath>
#include <functional>
#include <memory>

#include "engine/detect/growth/ladder.h"
#include "engine/detect/growth/pattern.h"
#include "engine/detect/trial_memory.h"
#include "engine/process/shared_memory.h"
#include "gtest/gtest.h"

namespace cerebro {
namespace {

TEST(TrailerTest, IsSplitOffAndReadBack) {
  const Trailer trailer = {Trailer::kAlloc, {2, 7, UINT64_MAX, 9}};
  EXPECT_EQ(trailer.Text(),
            "\n#cerebro-trailer 1 alloc how=2 nth=7 call=18446744073709551615 "
            "build=9\n");
  for (const std::string body :
       {"", "a\n", "\n#cerebro-trailer 1 fast-heap\n"}) {
    EXPECT_EQ(BodyOf(body + trailer.Text()), body);
    EXPECT_EQ(Trailer::Parse(TrailerOf(body + trailer.Text())), trailer);
  }
  EXPECT_EQ(TrailerOf(trailer.Text() + "more"), "");
  EXPECT_FALSE(
      Trailer::Parse("\n#cerebro-trailer 1 uninit use=1 fill=x bytes=1\n"));
}

TEST(PatternTest, RepeatsItsUnitAndCloser) {
  const Pattern pattern = {"<", "a=,", "|", ")", ">", 1};
  EXPECT_EQ(pattern.Expand(2), "<aaaaa=,abaaa=,|))>");
  EXPECT_EQ(pattern.CopiesIn(19), 2u);
  EXPECT_EQ(pattern.CopiesIn(18), 1u);
}

TEST(PatternTest, AnyChoiceIsOfItsSeedAndIsReadBackFromItsFile) {
  Random random(1);
  for (int i = 0; i < 20000; ++i) {
    std::string seed(random.Between(1, 30), ' ');
    for (char& c : seed) c = random.Pick(absl::string_view("ab(),<>\n\0", 9));
    Pattern pattern = Pattern::Choose(seed, random);
    ASSERT_EQ(Pattern::Of(pattern.Expand(30), pattern.AsTrailer(30)),
              std::pair(pattern, size_t{30}));
    pattern.number_at = 0;
    ASSERT_EQ(pattern.Expand(1), seed);
  }
}

// Returns the exponent at the goal, or 0, and checks that no step goes far past
// it.
double Climb(const std::function<double(double)>& seconds) {
  Ladder ladder(1e-5, 1);
  ladder.Add(1, 1e-4 + seconds(1));
  while (ladder.progress() < 1) {
    const size_t copies = ladder.NextCopies();
    ladder.Add(copies, 1e-4 + seconds(copies));
  }
  EXPECT_LT(ladder.cost(), 6);
  return ladder.Exponent(1.5).value_or(0);
}

TEST(LadderTest, TellsTheExponent) {
  EXPECT_NEAR(Climb([](double n) { return 1e-6 * n + 1e-9 * n * n; }), 2, 0.1);
  EXPECT_NEAR(Climb([](double n) { return 1e-9 * n * n * n; }), 3, 0.05);
  EXPECT_GT(Climb([](double n) { return 1e-9 * std::pow(2, n); }), 10);
}

TEST(LadderTest, ALineALogarithmAndOneJumpHaveNone) {
  EXPECT_EQ(Climb([](double n) { return 1e-6 * n; }), 0);
  EXPECT_EQ(Climb([](double n) { return 1e-7 * n * std::log(n); }), 0);
  EXPECT_EQ(Climb([](double n) { return (n < 1e5 ? 1e-6 : 1e-5) * n; }), 0);
}

TEST(TrialMemoryTest, MarksKeysAndHandsOutEachItemOnce) {
  const auto shared = SharedMemory::Create(sizeof(TrialMemory), false);
  TrialMemory& memory = *static_cast<TrialMemory*>(shared->data());
  // These two have one place in the table.
  for (const uint64_t key : {uint64_t{6}, (uint64_t{1} << 60) + 6}) {
    EXPECT_FALSE(memory.Has(key));
    EXPECT_TRUE(memory.Mark(key));
    EXPECT_FALSE(memory.Mark(key));
  }
  EXPECT_TRUE(memory.MarkAnother(1, 2) && memory.MarkAnother(1, 2));
  EXPECT_FALSE(memory.MarkAnother(1, 2));
  for (const char* note : {"a", "b", "a"}) memory.Note(note);
  EXPECT_EQ(memory.TextOf(*memory.notes.Take()), "a");
  EXPECT_EQ(memory.TextOf(*memory.notes.Take()), "b");
  EXPECT_EQ(memory.notes.Take(), nullptr);
}

}  // namespace
}  // namespace cerebro
