#include "engine/gtest/command_line.h"
#include "engine/gtest/schedule/results.h"
#include "engine/gtest/schedule/time_shares.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace cerebro::gtest {
namespace {

using Outcome = TimeShares::Outcome;
using testing::ElementsAre;

std::vector<int64_t> SecondsFor(const std::vector<Outcome>& outcomes,
                                int64_t whole) {
  TimeShares shares(outcomes.size(), whole);
  std::vector<int64_t> seconds(outcomes.size());
  while (const auto slice = shares.Next(static_cast<double>(whole))) {
    seconds[slice->test] += slice->seconds;
    whole -= slice->seconds;
    shares.Note(*slice, outcomes[slice->test]);
  }
  return seconds;
}

TEST(TimeSharesTest, ATestThatStillFindsGetsTheSecondHalf) {
  EXPECT_THAT(SecondsFor({Outcome::kFindsNothing, Outcome::kStillFinds,
                          Outcome::kFindsNothing},
                         600),
              ElementsAre(100, 400, 100));
}

TEST(TimeSharesTest, EqualTestsGetEqualTimeAndOneThatIsDoneNoMore) {
  EXPECT_THAT(SecondsFor({Outcome::kFindsNothing, Outcome::kIsDone,
                          Outcome::kFindsNothing},
                         600),
              ElementsAre(250, 100, 250));
}

TEST(TimeSharesTest, EachTestGetsASecondAtLeast) {
  EXPECT_THAT(SecondsFor(std::vector(3, Outcome::kStillFinds), 2),
              ElementsAre(1, 1, 1));
}

TEST(ProgressTest, OnlyGrowthBehindTheFirstRunsCounts) {
  const std::string start =
      "#9\tINITED cov: 10 ft: 12 corp: 1\n#20\tNEW    cov: 14 ft: 16 corp: 2\n";
  const std::string end = "#9000\tDONE   cov: 14 ft: 17 corp: 3\n";
  const Progress late =
      ReadProgress(start + "#5000\tNEW    cov: 14 ft: 17 corp: 3\n" + end);
  EXPECT_TRUE(late.still_grows);
  EXPECT_EQ(late.edges, 14u);
  EXPECT_EQ(late.new_edges, 4u);
  EXPECT_FALSE(
      ReadProgress(start + "#50\tNEW    cov: 14 ft: 17 corp: 3\n" + end)
          .still_grows);
}

TEST(CommandLineTest, TimesAreReadAsPeopleWriteThem) {
  for (const auto& [text, seconds] :
       {std::pair("90", 90), std::pair("10m", 600), std::pair("1h30m", 5400),
        std::pair("1.5s", 2)}) {
    EXPECT_EQ(ParseCommandLine({"", std::string("--fuzz_for=") + text}).seconds,
              seconds);
  }
  for (const char* flag : {"--fuzz_for", "--fuzz_for=0", "--fuzz_for=-1m"})
    EXPECT_FALSE(ParseCommandLine({"", flag}).status.ok()) << flag;
}

TEST(CommandLineTest, PatternsAreThoseOfGoogleTest) {
  EXPECT_TRUE(Matches("A.x:B.?", "B.y"));
  EXPECT_TRUE(Matches("Typed*", "Typed/0.Name"));
  EXPECT_FALSE(Matches("A.*-*.Slow", "A.Slow"));
  EXPECT_TRUE(Matches("-*.Slow", "A.Fast"));
}

}  // namespace
}  // namespace cerebro::gtest
