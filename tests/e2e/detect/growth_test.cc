// -detect=growth.

#include "tests/e2e/detect/fixture.h"

namespace cerebro::test {
namespace {

class GrowthTest : public DetectTest {
 protected:
  // Ends at the first finding.
  Ended Search(const std::string& program, const std::string& name,
               const Words& flags = {}) const {
    return DetectTest::Search(program, name, "growth", "ab,x;cd\\e|;~",
                              Join({"-keep_going=0", "-runs=200000"}, flags));
  }
  static std::string Plain(const Words& flags = {}) {
    return Library("growth", flags);
  }
};

TEST_F(GrowthTest, ASquareIsReportedReplayedKeptWholeAndFixed) {
  const Ended ended = Search(Plain(), "AppendsToList");
  EXPECT_TRUE(
      Ends(ended, 77, {"The time grows as n^", "  \",\" ", " in Append "}));
  ExpectReplays(Plain(), "AppendsToList", "growth", {"superlinear growth"});
  const std::string file = List(".", "growth-").at(0);
  EXPECT_TRUE(
      Ends(RunCase(Plain(), "AppendsToList",
                   {"-minimize_crash=1", "-exact_artifact_path=least", file}),
           0));
  EXPECT_EQ(Read("least"), Read(file));
  EXPECT_TRUE(Ends(RunCase(Plain({"-DFIXED=1"}), "AppendsToList", {file}), 0));
}

TEST_F(GrowthTest, TimeInMemmoveCounts) {
  EXPECT_TRUE(Ends(Search(Library("growth", {kAsan}), "MovesTheRest"), 77,
                   {" in MovesTheRest "}));
}

TEST_F(GrowthTest, NamesAreMadeToDiffer) {
  EXPECT_TRUE(
      Ends(Search(Plain(), "LooksUpNames"), 77, {"with a new NAME each"}));
}

TEST_F(GrowthTest, AnExponentialIsNoTimeout) {
  EXPECT_TRUE(Ends(Search(Plain(), "Backtracks"), 77,
                   {"perhaps exponentially", " in Backtrack "}));
}

TEST_F(GrowthTest, MemoryCounts) {
  for (const std::string& program : {Plain(), Library("growth", {kAsan})})
    EXPECT_TRUE(Ends(Search(program, "TakesSquare"), 77,
                     {"The memory grows as n^2.0", " in TakesSquare "}));
}

TEST_F(GrowthTest, SortingAndTheSanitizersOwnCostAreQuiet) {
  for (const std::string& program : {Plain(), Library("growth", {kAsan})})
    EXPECT_TRUE(Ends(Search(program, "Sound"), 0));
}

TEST_F(GrowthTest, NoInputIsLongerThanMaxLen) {
  EXPECT_TRUE(Ends(Run(Program("",
                               "if (size > 300) abort(); for (size_t i = 0; i "
                               "< size; ++i) if (data[i] > 9) ++sink;"),
                       {"-detect=growth", "-max_len=300", "-runs=20000"}),
                   0));
}

}  // namespace
}  // namespace cerebro::test
