// Each technique solves its puzzle within a fixed number of runs, and the same
// runs without it do not.

#include <regex>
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

constexpr int kExitCrash = 77;

struct Puzzle {
  std::string name;
  int runs;
  std::string technique;  // A name for CEREBRO_WITHOUT, or else a flag.
  std::vector<std::string> seeds = {};
  std::string flag_with = "-verbosity=1";
};

void PrintTo(const Puzzle& puzzle, std::ostream* stream) {
  *stream << puzzle.name;
}

Ended Attempt(const Puzzle& puzzle, int seed, const std::string& without) {
  const bool is_flag = without.starts_with("-");
  const TempDir dir;
  dir.MakeDir("corpus");
  for (size_t i = 0; i < puzzle.seeds.size(); ++i) {
    dir.Write(absl::StrCat("corpus/", i), puzzle.seeds[i]);
  }
  const std::string fuzzer =
      Build({.files = {SourcePath("tests/engine/search/puzzles.c")}});
  return RunProcess(
      {{fuzzer, absl::StrCat("-seed=", seed),
        absl::StrCat("-runs=", puzzle.runs), puzzle.flag_with,
        is_flag ? without : "-verbosity=1", "corpus"},
       {"PUZZLE=" + puzzle.name, "CEREBRO_WITHOUT=" + (is_flag ? "" : without)},
       dir.path()});
}

class PuzzleTest : public ::testing::TestWithParam<Puzzle> {};

TEST_P(PuzzleTest, IsSolvedWithItsTechniqueAndNotWithout) {
  for (int seed : {1, 2, 3}) {
    const Ended ended = Attempt(GetParam(), seed, "");
    EXPECT_EQ(ended.status, kExitCrash) << "seed " << seed << ended;
  }
  EXPECT_EQ(Attempt(GetParam(), 1, GetParam().technique).status, 0);
}

INSTANTIATE_TEST_SUITE_P(
    , PuzzleTest,
    ::testing::Values(
        Puzzle{"Magic", 5000, "constant_compares"},
        Puzzle{"BigEndian", 5000, "big_endian"},
        Puzzle{"Switch", 5000, "switches"},
        Puzzle{"Memcmp", 5000, "string_compares"},
        Puzzle{"Strcmp", 200, "terminators", {std::string(60, 'x')}},
        Puzzle{"Search", 5000, "-use_memmem=0"},
        Puzzle{"Decimal", 5000, "number_text", {"12345"}},
        Puzzle{"Joint", 5000, "joint_compares"},
        Puzzle{"Checksum", 5000, "variable_compares"},
        Puzzle{"Size", 1000, "size_compares"},
        Puzzle{"ImageWord", 20000, "image_strings"},
        Puzzle{"Distance", 1000000, "distance"},
        Puzzle{"ByteLoop", 300000, "streaks"},
        Puzzle{"Counter", 1000000, "-use_counters=0", {}, "-use_cmp=0"},
        Puzzle{"Splice", 20000, "-cross_over=0", {"abcdef", "klmnop"}},
        Puzzle{"Brackets", 300000, "text_edits", {"a w b"}, "-reduce_inputs=0"},
        Puzzle{"Haystack", 1000, "colouring", {std::string(4000, '.')}},
        Puzzle{"Yield",
               200000,
               "operator_yield",
               {"abcdefghijklmnopqrstuvwxyz"},
               "-use_cmp=0"}),
    [](const auto& info) { return info.param.name; });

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
    ended_ =
        RunProcess({{Build({.text = kTwoParsers}), "-seed=1", "-runs=50000",
                     "-schedule=" + schedule, flag, "corpus"},
                    {},
                    dir_.path()});
    EXPECT_EQ(ended_.status, 0) << ended_;
    return std::stod(ended_.out);
  }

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

// The best seed's mutants soon crash. Each of the others has a secret.
constexpr char kCrashingFavourite[] = R"(
  #include <stdint.h>
  #include <stdio.h>
  #include <stdlib.h>
  #include <string.h>
  #define DOOR(n) case n: if (word == 0x5EC2E700 + n) puts("secret"); break;
  #define DOORS(n) DOOR(n + 1) DOOR(n + 2) DOOR(n + 3) DOOR(n + 4) DOOR(n + 5)
  __attribute__((optnone, noinline))
  int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    if (size < 6) return 0;
    uint32_t word;
    memcpy(&word, data + 1, sizeof(word));
    if (memcmp(data, "\0..", 3) == 0 && data[3] != '.') abort();
    switch (data[0]) { DOORS(0) DOORS(5) DOORS(10) DOORS(15) }
    fflush(stdout);
    return 0;
  })";

int RunsThatFindASecret(const std::string& without) {
  const TempDir dir;
  dir.Write("seeds/0", std::string(1, '\0') + ".....");
  for (char door = 1; door <= 20; ++door) {
    dir.Write(absl::StrCat("seeds/", int{door}), door + std::string(12, '-'));
  }
  const std::string fuzzer = Build({.text = kCrashingFavourite});
  int fruitful_runs = 0;
  for (int seed = 1; seed <= 10; ++seed) {
    const std::string corpus = absl::StrCat("corpus", seed);
    dir.MakeDir(corpus);
    const Ended ended = RunProcess({{fuzzer, absl::StrCat("-seed=", seed),
                                     "-runs=100000", corpus, "seeds"},
                                    {"CEREBRO_WITHOUT=" + without},
                                    dir.path()});
    EXPECT_EQ(ended.status, kExitCrash) << ended;
    fruitful_runs += absl::StrContains(ended.out, "secret") ? 1 : 0;
  }
  return fruitful_runs;
}

TEST(RestartTest, AShallowBugDoesNotKeepEveryRunFromTheOtherSeeds) {
  EXPECT_GE(RunsThatFindASecret(""), 3);
  EXPECT_EQ(RunsThatFindASecret("opening"), 0);
}

TEST(TuningTest, AnUnknownTechniqueIsRefused) {
  const Ended ended = Attempt({"Magic", 1, ""}, 1, "trim,trimm");
  EXPECT_EQ(ended.status, 1);
  EXPECT_TRUE(ended.Logged("no technique is called 'trimm'")) << ended;
}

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

// The second seed claims only the edge behind its first byte. That byte alone
// would hit it too, but would lose all that the rest of the input reaches.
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
