// Each technique solves its puzzle within a fixed number of runs, and the same
// runs without it do not.

#include <regex>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "engine/structure/stream_codec.h"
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
  std::string others = {};  // Techniques that could solve it too, and are off.
  bool is_format = false;   // It is in format_puzzles.cc.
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
      puzzle.is_format
          ? Build(
                {.compiler = "clang++",
                 .files = {SourcePath("tests/engine/search/format_puzzles.cc")},
                 .flags = {"-fsanitize=fuzzer-no-link", "-std=c++17", "-lz"}})
          : Build({.files = {SourcePath("tests/engine/search/puzzles.c")}});
  std::vector<std::string> command = absl::StrSplit(puzzle.flag_with, ' ');
  command.insert(command.begin(), {fuzzer, absl::StrCat("-seed=", seed),
                                   absl::StrCat("-runs=", puzzle.runs)});
  command.insert(command.end(), {is_flag ? without : "-verbosity=1", "corpus"});
  return RunProcess(
      {command,
       {"PUZZLE=" + puzzle.name, absl::StrCat("CEREBRO_WITHOUT=", puzzle.others,
                                              ",", is_flag ? "" : without)},
       dir.path()});
}

Puzzle Alone(Puzzle puzzle, std::string others) {
  puzzle.others = std::move(others);
  return puzzle;
}

class PuzzleTest : public ::testing::TestWithParam<Puzzle> {};

TEST_P(PuzzleTest, IsSolvedWithItsTechniqueAndNotWithout) {
  for (int seed : {1, 2, 3}) {
    const Ended ended = Attempt(GetParam(), seed, "");
    EXPECT_TRUE(ended.Logged("INITED")) << "a seed solves it" << ended;
    EXPECT_EQ(ended.status, kExitCrash) << "seed " << seed << ended;
  }
  EXPECT_EQ(Attempt(GetParam(), 1, GetParam().technique).status, 0);
}

INSTANTIATE_TEST_SUITE_P(
    , PuzzleTest,
    ::testing::Values(
        Puzzle{"Magic", 5000, "constant_compares"},
        Alone({"BigEndian", 5000, "big_endian"}, "shifted_operands,slack"),
        Puzzle{"Switch", 5000, "switches"},
        Puzzle{"Memcmp", 5000, "string_compares"},
        Puzzle{"Strcmp", 200, "terminators", {std::string(60, 'x')}},
        Puzzle{"Search", 5000, "-use_memmem=0"},
        Alone({"Decimal", 5000, "number_text", {"12345"}}, "slack"),
        Puzzle{"Joint", 5000, "joint_compares"},
        Alone({"Checksum", 5000, "variable_compares"}, "slack"),
        Puzzle{"Size", 1000, "size_compares"},
        Puzzle{"ImageWord", 20000, "image_strings"},
        Alone({"Distance", 3000000, "distance"}, "slack"),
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

// As in format_puzzles.cc.
uint32_t Hash(const std::string& text) {
  uint32_t hash = 5381;
  for (const char c : text) hash = (hash * 33 + c) ^ hash >> 7;
  return hash;
}

template <typename T>
std::string Bytes(T value) {
  return {reinterpret_cast<const char*>(&value), sizeof(value)};
}

std::string Summed(const std::string& text) { return Bytes(Hash(text)) + text; }

std::string Tagged(std::string text) {
  for (char depth = 1; depth <= 3; ++depth) {
    text.insert(0, {depth, static_cast<char>(text.size())});
    text += static_cast<char>(0xEE - depth);
  }
  return text;
}

std::string Packed(const std::string& text) {
  StreamCodec codec;
  const std::string packed = codec.Write(text, Stream::kRaw, true);
  return Bytes<uint16_t>(packed.size()) + packed + Bytes(Hash(packed));
}

std::string Record(char kind) {
  const int size = 70 + 9 * kind;
  return Bytes<uint16_t>(size) + std::string(size, kind) +
         static_cast<char>(kind + 64) + static_cast<char>(kind + 80);
}

std::string Rising(size_t size, int first, int period) {
  std::string bytes;
  for (size_t i = 0; i < size; ++i)
    bytes += static_cast<char>(first + i % period);
  return bytes;
}

std::vector<Puzzle> FormatPuzzles() {
  const std::string plain = "nothing to see here";
  std::vector<Puzzle> puzzles = {
      {"NestedSums", 50000, "checksums", {Summed(Summed(plain))}},
      {"Digest", 100000, "checksums"},
      {"TextSum",
       50000,
       "checksums",
       {absl::StrFormat("%s%04X", plain, Hash(plain) & 0xFFFF)}},
      {"NestedLengths", 200000, "lengths", {Tagged("itm,")}},
      {"DecimalLengths", 200000, "lengths", {"10:7:4:itm,<=>"}},
      {"Offsets",
       200000,
       "lengths",
       {Bytes<uint16_t>(10) + Bytes<uint16_t>(16) + Bytes<uint16_t>(21) +
        "itm,secondthird"}},
      {"Records",
       400000,
       "record_edits",
       {Record(1) + Record(2), Record(3) + Record(4)},
       "-keep_seed=1 -use_counters=0"},
      {"Gzip", 50000, "streams"},
      {"AllThree", 50000, "streams", {Packed(Summed(plain))}},
      Alone({"Shifted", 2000, "shifted_operands", {plain}}, "slack"),
      {"Keystream", 5000, "shifted_operands", {plain}},
      {"Encoded", 20000, "encoded_operands", {"MFRGGZDFMZTWQ2LKNNWG23TP"}},
      {"Widened", 5000, "widened_operands"},
      {"ScanFormat", 20000, "scan_formats"},
      {"Keyword", 50000, "start_up_strings"},
      {"Wide", 20000, "code_constants", {plain}},
      {"FloatWindow", 100000, "float_compares", {plain}},
      {"Automaton", 20000, "table_cells"},
      {"OnePast", 100000, "slack", {plain}},
      Alone({"Depth", 12000, "depth", {Rising(21, 0xA0, 7)}, "-len_control=0"},
            "counts"),
      {"Count", 50000, "counts", {Rising(21, 0xA0, 7)}, "-len_control=0"},
      {"DeadEnd", 2000000, "restarts", {}, "-use_cmp=0"},
      {"Boundary", 10000, "sweep", {Rising(200, 0x90, 64)}}};
  for (Puzzle& puzzle : puzzles) puzzle.is_format = true;
  return puzzles;
}

INSTANTIATE_TEST_SUITE_P(Formats, PuzzleTest,
                         ::testing::ValuesIn(FormatPuzzles()),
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
    ended_ = RunProcess({{Build(recipe_), "-seed=1", "-runs=50000",
                          "-schedule=" + schedule, flag, "corpus"},
                         // These spend their runs in bursts.
                         {"CEREBRO_WITHOUT=slack,depth,counts," + without_},
                         dir_.path()});
    EXPECT_EQ(ended_.status, 0) << ended_;
    return std::stod(ended_.out);
  }

  Recipe recipe_ = {.text = kTwoParsers};
  std::string without_;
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

// One function, whose two seeds pass different branches. Only behind the second
// seed's is there much code; only the first seed's code has memory accesses.
constexpr char kTwoBranches[] = R"(
  #include <stdint.h>
  #include <stdio.h>
  static volatile int never, sink;
  static int cells[32], *volatile table = cells;
  static long runs[2];
  #define BRANCH(n) if (never == n) sink = n;
  #define BRANCHES(n) BRANCH(n##1) BRANCH(n##2) BRANCH(n##3) BRANCH(n##4) BRANCH(n##5)
  #define LOADS(n) sink = table[n] + table[n + 1] + table[n + 2] + table[n + 3];
  __attribute__((destructor, no_sanitize("coverage"))) static void Report(void) {
    printf("%f", (double)runs[1] / runs[0]);
  }
  size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max, unsigned seed) {
    return size;
  }
  __attribute__((optnone, noinline)) int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    if (size == 0) return 0;
    ++runs[data[0] != '1'];
    if (data[0] == '1') {
      LOADS(0) LOADS(4) LOADS(8) LOADS(12)
    } else if (BEHIND) {
      BRANCHES(1) BRANCHES(2) BRANCHES(3) BRANCHES(4) BRANCHES(5)
    }
    return 0;
  })";

TEST_F(EnergyTest, BlockPotentialFavoursTheSeedAtTheBranchWithCodeBehindIt) {
  recipe_ = {.text = kTwoBranches,
             .flags = {"-fsanitize=fuzzer-no-link", "-DBEHIND=never"}};
  const double with = Ratio("cerebro");
  without_ = "block_potential";
  EXPECT_GT(with, 1.2 * Ratio("cerebro"));
}

TEST_F(EnergyTest, SanitizerChecksDrawEnergyToCoveredCode) {
  recipe_ = {.text = kTwoBranches,
             .flags = {"-fsanitize=fuzzer-no-link,address", "-DBEHIND=0"}};
  const double with = Ratio("cerebro");
  without_ = "sanitizer_checks";
  EXPECT_LT(1.2 * with, Ratio("cerebro"));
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

// As with libprotobuf-mutator: the input is an encoding, and the harness's
// mutator passes one decoded field at a time to LLVMFuzzerMutate.
constexpr char kFieldMutator[] = R"(
  #include <stdint.h>
  #include <stdlib.h>
  #include <string.h>
  enum { kFields = 24 };
  static const uint64_t kMask = 0x5A5A5A5A5A5A5A5A;
  size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max);
  __attribute__((no_sanitize("coverage"), noinline))
  static uint64_t Field(const uint8_t* data, size_t size, int index) {
    uint64_t field = kMask;
    if (size == 8 * kFields) memcpy(&field, data + 8 * index, 8);
    return (field ^ kMask) * 3;
  }
  size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max, unsigned seed) {
    if (size != 8 * kFields) memset(data, 0x5A, size = 8 * kFields);
    uint64_t field = Field(data, size, seed % kFields);
    LLVMFuzzerMutate((uint8_t*)&field, 8, 8);
    field = field * 0xAAAAAAAAAAAAAAAB ^ kMask;  // The inverse of 3.
    memcpy(data + 8 * (seed % kFields), &field, 8);
    return size;
  }
  __attribute__((optnone, noinline)) int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    if (Field(data, size, 3) != 0x51DE0FF1CE) return 0;
    if (Field(data, size, 11) != 77777777) return 0;
    if (Field(data, size, 20) == 0xD00DFEED8BADF00D) abort();
    return 0;
  })";

TEST(CustomMutatorTest, AWideFieldBehindTwoChecksIsSolvedEachTime) {
  const TempDir dir;
  const auto status = [&](int seed, const std::string& without) {
    return RunProcess({{Build({.text = kFieldMutator}),
                        absl::StrCat("-seed=", seed), "-runs=20000"},
                       {"CEREBRO_WITHOUT=slack,distance," + without},
                       dir.path()})
        .status;
  };
  for (int seed = 1; seed <= 8; ++seed)
    EXPECT_EQ(status(seed, ""), kExitCrash) << seed;
  EXPECT_EQ(status(1, "blind_hints"), 0);
}

// Each worker prints the seed of its first turn.
constexpr char kFirstTurn[] = R"(
  #include <stdint.h>
  #include <unistd.h>
  static volatile int sink, has_printed;
  size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max, unsigned seed) {
    if (!has_printed++) write(1, data, 1);
    return size;
  }
  __attribute__((optnone, noinline)) int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    if (size > 0 && data[0] == 'a') sink = 1;
    if (size > 0 && data[0] == 'b') sink = 2;
    return 0;
  })";

TEST(RestartTest, TheWorkersOfAFleetStartOnDifferentSeeds) {
  const TempDir dir;
  dir.Write("corpus/a", "a");
  dir.Write("corpus/b", "b");
  const auto first_seeds = [&](const std::string& without) {
    return RunProcess({{Build({.text = kFirstTurn}), "-fork=2", "-seed=1",
                        "-runs=200000", "corpus"},
                       {"CEREBRO_WITHOUT=" + without},
                       dir.path()})
        .out;
  };
  EXPECT_THAT(first_seeds(""), ::testing::AnyOf("ab", "ba"));
  EXPECT_THAT(first_seeds("opening"), ::testing::AnyOf("aa", "bb"));
}

// It has all that breakpoints are set for, and the signal cannot reach it.
TEST(BreakpointTest, ATargetThatBlocksSignalsHasNoFinding) {
  constexpr char kBlocksSignals[] = R"(
    #include <signal.h>
    #include <stddef.h>
    #include <stdint.h>
    static const uint8_t kTable[256] = {['a'] = 1, ['b'] = 2};
    static volatile int sink;
    int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
      sigset_t all, old;
      sigfillset(&all);
      sigprocmask(SIG_BLOCK, &all, &old);
      if (size > 0 && kTable[data[0]] * 1.5 > size + 0.25) sink = 1;
      sigprocmask(SIG_SETMASK, &old, NULL);
      return 0;
    })";
  const TempDir dir;
  const Ended ended =
      RunProcess({{Build({.text = kBlocksSignals}), "-seed=1", "-runs=30000"},
                  {},
                  dir.path()});
  EXPECT_EQ(ended.status, 0) << ended;
  EXPECT_THAT(dir.List("."), ::testing::IsEmpty());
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
