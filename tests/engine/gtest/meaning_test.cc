// A green fuzz test means something. Runs programs/meaning_tests.cc.

#include "absl/strings/str_split.h"
#include "gmock/gmock.h"
#include "tests/engine/gtest/program_fixture.h"

namespace cerebro::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

constexpr char kFewRuns[] = "CEREBRO_FUZZ_RUNS=300";
constexpr char kReplay[] = "CEREBRO_FUZZ_RUNS=0";
constexpr char kNoSymbols[] = "ASAN_OPTIONS=symbolize=0";

// What follows `label`, up to the end of its line.
std::string Behind(const std::string& label, const std::string& text) {
  const size_t start = text.find(label);
  if (start == std::string::npos) return "";
  const std::string rest = text.substr(start + label.size());
  return rest.substr(0, rest.find('\n'));
}

class MeaningTest : public ProgramFixture {
 protected:
  MeaningTest() {
    program_ =
        BuildFuzzTests({.compiler = "clang++-19",
                        .files = {ProgramPath("meaning_tests.cc")},
                        .flags = {"-fsanitize=address", "-gline-tables-only"}});
  }
};

TEST_F(MeaningTest, BuffersAreFilledAndLaterParametersVaried) {
  const Ended ended = Test("Varied.*");
  EXPECT_EQ(ended.status, 0) << ended.out;
  EXPECT_THAT(ended.out, ContainsRegex("% lit to the end\n.*% not first\n"));
}

TEST_F(MeaningTest, ALabelCountsOnceForAnInputAndCanBeDemanded) {
  const Ended ended = Test("Labels.*", {"GTEST_OUTPUT=xml:out.xml"});
  EXPECT_EQ(ended.status, 1);
  EXPECT_THAT(ended.out,
              AllOf(HasSubstr("[   FUZZ   ] 100.0% odd\n"),
                    HasSubstr("had the label 'even', and it asks for 0.5%")));
  EXPECT_THAT(dir_.Read("out.xml"), HasSubstr("fuzz_label_odd"));
  EXPECT_EQ(Test("Labels.*", {kReplay}).status, 0);
}

TEST_F(MeaningTest, AFlagPrintsSamplesAndKeepsTheFilter) {
  const std::string out =
      Run({"--gtest_filter=Skips.*", "--fuzz_samples=3"}, {kFewRuns}).out;
  EXPECT_THAT(Words(absl::StrSplit(
                  out, "[  SAMPLE  ] Skips.AreKnown\n  int number = ")),
              SizeIs(4));
  EXPECT_THAT(out, HasSubstr("[  PASSED  ] 1 test."));
}

TEST_F(MeaningTest, ADeclaredSizeIsReachedOrWarnedOf) {
  for (const Ended& ended :
       {Test("Sizes.AreReached"), Fuzz("Sizes.AreReached", {"-runs=500"})})
    EXPECT_THAT(ended.out, HasSubstr("int last = 1;"));
  EXPECT_TRUE(Test("Sizes.AreCut")
                  .Logged("a size of 900, which does not fit in -max_len=100"));
}

TEST_F(MeaningTest, ADomainHidesNoOverread) {
  EXPECT_THAT(Test("Overread.*", {kNoSymbols}).out,
              HasSubstr(" 3 FAILED TESTS"));
}

TEST_F(MeaningTest, ValuesThatAreLostAreToldOf) {
  const Ended ended = Test("Lost.*", {kFewRuns});
  EXPECT_EQ(ended.status, 0) << ended.out;
  EXPECT_THAT(ended.log,
              AllOf(HasSubstr("do not fit the type unsigned char"),
                    ContainsRegex("meaning_tests.cc:[0-9]+ dropped 100%")));
}

TEST_F(MeaningTest, SeedsComeFromDomainsAndFromFunctions) {
  const std::string out = Test("Seeds.*", {kReplay}).out;
  EXPECT_THAT(out, AllOf(HasSubstr("from the seed of a domain"),
                         HasSubstr("That is example 2."),
                         HasSubstr("seed 1 of a domain of int is outside")));
  EXPECT_EQ(Fuzz("Seeds.OfADomain", {"-runs=0"}).status, 77);
}

TEST_F(MeaningTest, AnInvariantThatReturnsFalseFails) {
  EXPECT_THAT(Test("Box.StaysSmall").out,
              AllOf(HasSubstr("IsSmall() has returned false"),
                    HasSubstr("    Put(0);\n    Put(1);\n    IsSmall();\n")));
}

TEST_F(MeaningTest, ASequenceFillsAContainer) {
  EXPECT_THAT(Test("Box.Fills").out, HasSubstr("it is full"));
}

TEST_F(MeaningTest, CallsAreCountedAndAnIdleOneIsNamed) {
  const Ended ended = Test("Box.HasAnIdleCall", {kFewRuns});
  EXPECT_EQ(ended.status, 0);
  EXPECT_THAT(ended.out, HasSubstr("100.0% Never()"));
  EXPECT_TRUE(ended.Logged("never called Clear")) << ended;
}

TEST_F(MeaningTest, AFindingOutlastsNewCallsAndInvariants) {
  constexpr char kCalls[] =
      "    Put(-7);\n    Name(\"swordfish\");\n    Take(0);\n";
  ASSERT_THAT(Fuzz("Box.Grows", {"-runs=0"}).out, HasSubstr(kCalls));
  std::filesystem::remove_all(dir_.Path("data/Box.Grows/corpus-v1"));
  EXPECT_EQ(Test("Box.Grows", {kReplay, "GROWN=1", "FIXED=1"}).status, 0);
  EXPECT_THAT(Test("Box.Grows", {kReplay, "GROWN=1"}).out, HasSubstr(kCalls));
  for (const char* flag : {"-regress=1", "-runs=0"})
    EXPECT_EQ(Run({"--fuzz=Box.Grows", flag}, {"GROWN=1"}).status, 77) << flag;
}

TEST_F(MeaningTest, AnExampleOfASequenceThatHasNoBytesIsRun) {
  EXPECT_THAT(Test("Box.HasAnExampleWithNoBytes", {kReplay}).out,
              HasSubstr("That is example 1."));
}

TEST_F(MeaningTest, ASkipIsKnownToTheTestAndGivesItsReason) {
  const Ended ended = Test("Device.*:Skips.*", {kFewRuns});
  EXPECT_EQ(ended.status, 0) << ended.out;
  EXPECT_THAT(ended.out,
              ContainsRegex("no such device.*SKIPPED . Device.Fresh"));
}

TEST_F(MeaningTest, StartingInputsThatAreSkippedAreNotSaved) {
  Fuzz("Skips.AreKnown", {"-runs=0"});
  const Words saved = dir_.Contents("data/Skips.AreKnown/corpus-v1");
  EXPECT_THAT(saved, Not(IsEmpty()));
  for (const std::string& input : saved) EXPECT_EQ(input[0] & 1, 1);
}

TEST_F(MeaningTest, ADeathTestPassesOrNamesItsStyle) {
  const Words few = {"CEREBRO_FUZZ_RUNS=2", "GTEST_DEATH_TEST_STYLE=threadsafe",
                     kNoSymbols};
  EXPECT_EQ(Test("Dies.*", few).status, 0);
  EXPECT_THAT(Test("Dies.*", {"THREADSAFE=1", kNoSymbols}).out,
              HasSubstr("in the threadsafe style"));
}

TEST_F(MeaningTest, ACorpusFileThatFailsIsShrunkAndItsCommandKeepsIt) {
  dir_.Write("data/Text.HasNoX/corpus-v1/old", "it had an X all along");
  const std::string out = Test("Text.HasNoX", {kReplay}).out;
  EXPECT_THAT(out, HasSubstr("text = \"X\";"));
  EXPECT_EQ(
      Run(absl::StrSplit(Behind("run:\n  " + program_ + " ", out), ' ')).status,
      0);
  EXPECT_THAT(Findings("Text.HasNoX"), ElementsAre("X"));
  EXPECT_THAT(dir_.List("data/Text.HasNoX/signatures"), SizeIs(1));
}

TEST_F(MeaningTest, AnOrdinaryRunKeepsItsFailureOnRequest) {
  EXPECT_EQ(Run({"--gtest_filter=Text.HasNoX", "--fuzz_keep"}).status, 1);
  EXPECT_THAT(Findings("Text.HasNoX"), ElementsAre("X"));
}

TEST_F(MeaningTest, OnlyTheShrunkFindingStaysAndIsNamedEachTime) {
  for (const char* flag : {"-run_dir=run", "-run_dir=run", "-verbosity=1"}) {
    const Ended ended = Run(
        {"--fuzz=Text.Crashes", "-seed=1", "-runs=100000", flag}, {kNoSymbols});
    EXPECT_THAT(ended.out, HasSubstr("int number = 78;")) << ended;
    EXPECT_TRUE(
        std::filesystem::exists(Behind("Test unit written to ", ended.log)))
        << ended;
    EXPECT_THAT(Findings("Text.Crashes"), SizeIs(1));
    EXPECT_THAT(dir_.List("data/Text.Crashes/signatures"), SizeIs(1));
    std::filesystem::remove_all(dir_.Path("data/Text.Crashes/corpus-v1"));
  }
}

TEST_F(MeaningTest, TestsAreSelectedAndReportedAsGoogleTestWould) {
  const auto fuzzed = [this](const Words& environment) {
    Run({"--fuzz_for=1h", "-runs=10", "--gtest_output=xml:all.xml"},
        environment);
    return dir_.Read("all.xml");
  };
  EXPECT_THAT(fuzzed({"TESTBRIDGE_TEST_ONLY=Skips.*"}),
              HasSubstr("AllTests\" tests=\"1\""));
  EXPECT_THAT(fuzzed({"GTEST_FILTER=Lost.*", "GTEST_TOTAL_SHARDS=2",
                      "GTEST_SHARD_INDEX=1"}),
              AllOf(HasSubstr("Elements"), Not(HasSubstr("Misfits"))));
  Run({"--fuzz=Skips.*", "-runs=10", "--gtest_output=xml:one.xml"});
  EXPECT_THAT(dir_.Read("one.xml"), HasSubstr("AreKnown"));
}

// Threads.

TEST_F(MeaningTest, AThreadOfAnEarlierTestCostsNothing) {
  const std::string out = Test("Earlier.*").out;
  EXPECT_THAT(out, HasSubstr("word = \"magic-word\";"));
  EXPECT_THAT(Words(absl::StrSplit(out, "[ RUN      ]")), SizeIs(3));
  EXPECT_EQ(dir_.Read("events"), "once");
}

TEST_F(MeaningTest, WorkersHaveTheThreadsOfTheirSuite) {
  constexpr char kLeast[] = "word = \"magic-word\";\n  int number = 501;";
  const std::string out = Test("Served.Crashes:Served.Calls", {kNoSymbols}).out;
  EXPECT_THAT(
      out, AllOf(HasSubstr(kLeast),
                 HasSubstr("{\n    Send('a');\n    Send('a');\n    IsCalm")));
  const Ended fuzzed =
      Run({"--fuzz=Served.Crashes", "-seed=1", "-runs=100000"}, {kNoSymbols});
  EXPECT_EQ(fuzzed.status, 77) << fuzzed;
  EXPECT_THAT(fuzzed.out, HasSubstr(kLeast));
  EXPECT_EQ(Test("Served.Passes", {kFewRuns}).status, 0);
  EXPECT_EQ(Fuzz("Served.Passes", {"-runs=300", "-fork=2"}).status, 0);
}

TEST_F(MeaningTest, AHangAmongThreadsIsAFailure) {
  EXPECT_THAT(Test("Served.Hangs", {"CEREBRO_FUZZ_TIMEOUT=1", kNoSymbols}).out,
              AllOf(HasSubstr("timeout"), HasSubstr("bool waits = true;")));
}

TEST_F(MeaningTest, AProgramThatCannotRunTwiceKeepsTheTestToItself) {
  const Ended ended = Test("Served.Passes", {"ALONE=1", kFewRuns});
  EXPECT_EQ(ended.status, 0) << ended;
  EXPECT_TRUE(ended.Logged("a second run of it does not get to Served.Passes"));
  EXPECT_THAT(ended.out, HasSubstr("300 inputs ran"));
}

using RaceTest = ProgramFixture;

TEST_F(RaceTest, FuzzingStopsAtARaceAndGivesItsValues) {
  program_ =
      BuildFuzzTests({.compiler = "clang++-19",
                      .text = R"(#include <cerebro/fuzz_test.h>
#include <thread>
int shared;
CEREBRO_FUZZ_TEST(Race, Test, bool races) {
  std::thread other([races] { if (races) ++shared; });
  ++shared;
  other.join();
})",
                      .flags = {"-fsanitize=thread", "-gline-tables-only"}});
  const Ended ended = Fuzz("Race.Test", {"-runs=20000"});
  EXPECT_THAT(ended.out,
              AllOf(HasSubstr("data race"), HasSubstr("bool races = true;")));
  EXPECT_FALSE(ended.Logged("Done 20000 runs"));
  EXPECT_THAT(Findings("Race.Test"), SizeIs(1));
}

}  // namespace
}  // namespace cerebro::test
