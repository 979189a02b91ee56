// Seeds give way to smaller equals.

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/support/build.h"
#include "tests/support/process.h"
#include "tests/support/temp_dir.h"

namespace cerebro::test {
namespace {

TEST(ReduceTest, ALargeSeedGetsASmallEqualAndStaysOnDisk) {
  for (const bool reduces : {true, false}) {
    const TempDir dir;
    const std::string seed =
        std::string(900, '.') + "abcdef" + std::string(900, '.');
    dir.Write("corpus/seed", seed);
    const Ended ended = RunProcess(
        {{Build({.files = {SourcePath("tests/engine/search/puzzles.c")}}),
          "-seed=1", "-runs=3000", absl::StrCat("-reduce_inputs=", reduces),
          "corpus"},
         {"PUZZLE=Splice"},
         dir.path()});
    ASSERT_EQ(ended.status, 0) << ended;
    EXPECT_EQ(dir.Read("corpus/seed"), seed);
    size_t smallest = seed.size();
    for (const std::string& input : dir.Contents("corpus")) {
      if (absl::StrContains(input, "abcdef"))
        smallest = std::min(smallest, input.size());
    }
    EXPECT_EQ(smallest <= 8, reduces) << smallest;
  }
}

std::vector<std::string> CorpusAfterAFewRuns(const std::string& without) {
  const TempDir dir;
  dir.Write("corpus/seed",
            std::string(20000, '.') + "abcdef" + std::string(11000, '.'));
  const Ended ended = RunProcess(
      {{Build({.files = {SourcePath("tests/engine/search/puzzles.c")}}),
        "-seed=1", "-runs=100", "-use_cmp=0", "corpus"},
       {"PUZZLE=Splice", "CEREBRO_WITHOUT=" + without},
       dir.path()});
  EXPECT_EQ(ended.status, 0) << ended;
  return dir.Contents("corpus");
}

// Havoc alone leaves thousands of bytes after so few runs.
TEST(ReduceTest, TrimmingCutsALargeSeedDownInAFewRuns) {
  const auto has_small_equal = ::testing::Contains(::testing::AllOf(
      ::testing::HasSubstr("abcdef"), ::testing::SizeIs(::testing::Lt(100U))));
  EXPECT_THAT(CorpusAfterAFewRuns(""), has_small_equal);
  EXPECT_THAT(CorpusAfterAFewRuns("trim"), ::testing::Not(has_small_equal));
}

// The second seed is first to hit only the edge behind its first byte. That
// byte alone would hit it too, but would lose all that the rest of the input
// reaches.
TEST(ReduceTest, ASmallerInputMustKeepMostOfTheEdges) {
  constexpr char kFlagAndBody[] = R"(
    #include <stddef.h>
    #include <stdint.h>
    static volatile int sink;
    #define STEP(n) if (sink != -n) sink = n;
    #define STEPS(n) STEP(n##1) STEP(n##2) STEP(n##3) STEP(n##4) STEP(n##5)
    __attribute__((optnone, noinline))
    int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
      if (size > 0 && data[0] == '!') sink = 0;
      if (size >= 40) { STEPS(1) STEPS(2) STEPS(3) STEPS(4) }
      return 0;
    })";
  const TempDir dir;
  dir.Write("seeds/1", ".");
  dir.Write("seeds/2", std::string(40, '.'));
  dir.Write("seeds/3", std::string(400, '!'));
  dir.MakeDir("new");
  const Ended ended = RunProcess(
      {{Build({.text = kFlagAndBody}), "-seed=1", "-runs=5000", "new", "seeds"},
       {},
       dir.path()});
  ASSERT_EQ(ended.status, 0) << ended;
  EXPECT_THAT(dir.Contents("new"),
              ::testing::ElementsAre(::testing::SizeIs(
                  ::testing::AllOf(::testing::Ge(40U), ::testing::Lt(50U)))));
}

}  // namespace
}  // namespace cerebro::test
