// Which of two seeds gets more runs.

#include <regex>
#include <string>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/support/build.h"
#include "tests/support/process.h"
#include "tests/support/temp_dir.h"

namespace cerebro::test {
namespace {

// Two parsers, picked by the first byte. Only behind the second is there much
// code, which no input reaches. The harness counts how often each is run.
constexpr char kTwoParsers[] = R"(
  #include <stdint.h>
  #include <stdio.h>
  #include <stdlib.h>
  static volatile int never, sink;
  static long runs[2];
  #define BRANCH(n) if (never == n) sink = n;
  #define BRANCHES(n) BRANCH(n##1) BRANCH(n##2) BRANCH(n##3) BRANCH(n##4) BRANCH(n##5)
  #define FUNCTION __attribute__((noinline, optnone)) void
  FUNCTION BehindFirst(void) { sink = 0; }
  FUNCTION BehindSecond(void) { BRANCHES(1) BRANCHES(2) BRANCHES(3) BRANCHES(4) BRANCHES(5) }
  FUNCTION First(void) { ++runs[0]; if (never) BehindFirst(); }
  FUNCTION Second(void) { ++runs[1]; if (never) BehindSecond(); }
  __attribute__((destructor, no_sanitize("coverage"))) static void Report(void) {
    printf("%f", (double)runs[1] / runs[0]);
  }
  size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max, unsigned seed) {
    return size;
  }
  int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    if (size > 0) data[0] == '1' ? First() : Second();
    return 0;
  })";

class EnergyTest : public ::testing::Test {
 protected:
  EnergyTest() {
    dir_.Write("corpus/1", "1");
    dir_.Write("corpus/2", "2");
  }

  // Returns the second seed's runs over the first's.
  double Ratio(const std::string& schedule,
               const std::string& flag = "-verbosity=1") {
    ended_ = RunProcess({{Build(recipe_), "-seed=1", "-runs=50000",
                          "-schedule=" + schedule, flag, "corpus"},
                         // These do not follow the energy.
                         {"CEREBRO_WITHOUT=climb,initial_seeds"},
                         dir_.path()});
    EXPECT_EQ(ended_.status, 0) << ended_;
    return std::stod(ended_.out);
  }

  Recipe recipe_ = {.text = kTwoParsers};
  TempDir dir_;
  Ended ended_;
};

TEST_F(EnergyTest, PotentialFromTheBinaryFavoursTheSeedNextToComplexCode) {
  EXPECT_NEAR(Ratio("base"), 1, 0.05);
  EXPECT_NEAR(Ratio("moo"), 1, 0.05);
  for (const char* schedule : {"potential", "paper", "cerebro"}) {
    EXPECT_GT(Ratio(schedule), 1.1) << schedule;
  }
  EXPECT_THAT(ended_.log,
              ::testing::ContainsRegex(
                  "INFO: cycle: [0-9]+ queues: P: [0-9]+ D: [0-9]+ N: [0-9]+ "
                  "R: [0-9]+ functions: 3/6 potential: [1-9]"));
}

TEST_F(EnergyTest, OnlyTheDefaultGivesTheGivenSeedsAShareOfTheirOwn) {
  const auto runs = [&](const std::string& schedule) {
    const Ended ended =
        RunProcess({{Build(recipe_), "-seed=1", "-runs=50000",
                     "-print_final_stats=1", "-schedule=" + schedule, "corpus"},
                    {},
                    dir_.path()});
    std::smatch match;
    EXPECT_TRUE(std::regex_search(
        ended.log, match, std::regex("stage::initial .* runs: ([0-9]+)")));
    return std::stoi(match[1]);
  };
  EXPECT_NEAR(runs("cerebro"), 6000, 2000);
  EXPECT_EQ(runs("paper"), 0);
}

#ifdef CEREBRO_ANALYZE
// The profile is of a source in which the complex function is the other one.
TEST_F(EnergyTest, AProfileMovesEnergyToTheSeedNextToItsComplexFunction) {
  std::string source =
      std::regex_replace(kTwoParsers, std::regex("sink = 0;"), "@");
  std::string branches;
  for (int i = 0; i < 40; ++i)
    absl::StrAppend(&branches, "if (never == ", i, ") sink = ", i, ";");
  dir_.Write("parsers.c", source.replace(source.find('@'), 1, branches));
  const Ended analyzed =
      RunProcess({{CEREBRO_ANALYZE, "parsers.c", "-o", "profile.json", "--"},
                  {},
                  dir_.path()});
  ASSERT_EQ(analyzed.status, 0) << analyzed;
  for (const char* schedule : {"paper", "cerebro"}) {
    EXPECT_GT(Ratio(schedule), 1.1) << schedule;
    EXPECT_LT(Ratio(schedule, "-profile=profile.json"), 1 / 1.05) << schedule;
  }
}
#endif

}  // namespace
}  // namespace cerebro::test
