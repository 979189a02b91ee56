// Runs programs/buggy_tests.cc as its user would.

#include <csignal>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/engine/gtest/program_fixture.h"

namespace cerebro::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

constexpr char kNeedle[] =
    "  const std::string& host = \"metrics.internal\";\n"
    "  int port = 48151623;\n";
constexpr char kNeedleInput[] = "metrics.internal\xF5\x47\xBC\xDE\x02";

class FuzzTestTest : public ProgramFixture {
 protected:
  FuzzTestTest() { program_ = BUGGY_TESTS; }
};

TEST_F(FuzzTestTest, AFindingIsPrintedSavedAndReplayedUntilItIsFixed) {
  const Ended fuzzed = Fuzz("Bug.Needle");
  EXPECT_EQ(fuzzed.status, 77) << fuzzed;
  EXPECT_THAT(fuzzed.out, HasSubstr(kNeedle));
  EXPECT_THAT(Findings("Bug.Needle"), ElementsAre(kNeedleInput));

  const Ended replayed = Test("Bug.Needle", {"CEREBRO_FUZZ_RUNS=0"});
  EXPECT_EQ(replayed.status, 1);
  EXPECT_THAT(replayed.out, HasSubstr(kNeedle));
  EXPECT_THAT(replayed.out, HasSubstr("findings-v1/crash-"));
  EXPECT_EQ(Test("Bug.Needle", {"FIXED=1"}).status, 0);
}

TEST_F(FuzzTestTest, ADiffIsAimedAtAndTheReportHasTheTestAndItsValues) {
  dir_.Write("change.diff",
             "--- a/buggy_tests.cc\n+++ b/buggy_tests.cc\n@@ -20,0 +21 @@\n+   "
             " EXPECT_FALSE(kIsBuggy);\n");
  const Ended fuzzed =
      Fuzz("Bug.Needle", {"-diff=change.diff", "-run_dir=run"});
  EXPECT_THAT(fuzzed.log, HasSubstr("buggy_tests.cc:21  ran ")) << fuzzed;
  const std::string report =
      RunProcess({{REPORTER_PATH, "run"}, {}, dir_.path()}).out;
  for (const char* part : {"1. Bug.Needle: an assertion fails",
                           "Value of: kIsBuggy", "int port = 48151623;"})
    EXPECT_THAT(report, HasSubstr(part));
  for (const char* part : {"testing::", "std::_", "/usr/include"})
    EXPECT_THAT(report, Not(HasSubstr(part)));
}

TEST_F(FuzzTestTest, ComparesAreSolvedInsideContainersAndRanges) {
  EXPECT_THAT(
      Fuzz("Bug.DeepNeedle").out,
      HasSubstr("name = \"superuser\";\n"
                "  const std::vector<std::pair<Method, uint64_t>>& "
                "calls = {\n    {Method::kPost, 18369614218089748088u}\n  };\n"
                "  std::optional<cerebro::InRange<int, -5000, 900000>> "
                "quota = 771177;\n"));
}

TEST_F(FuzzTestTest, AStringGrowsToThePrefixThatItNeeds) {
  EXPECT_THAT(Fuzz("Bug.Prefix", {"-runs=5000"}).out,
              HasSubstr("token = \"Bearer \";\n  int64_t id = -77123456789;"));
}

TEST_F(FuzzTestTest, AnOrdinaryRunIsGuidedRepeatableAndLeavesNoFile) {
  const Ended first =
      RunProcess(Make({"--gtest_filter=Bug.TwoBugs", "--gtest_print_time=0"}));
  EXPECT_EQ(first.status, 1);
  EXPECT_THAT(first.out, HasSubstr("  uint32_t code = "));
  EXPECT_EQ(
      RunProcess(Make({"--gtest_filter=Bug.TwoBugs", "--gtest_print_time=0"}))
          .out,
      first.out);
  EXPECT_THAT(dir_.List("."), ElementsAre("tmp"));
  EXPECT_THAT(dir_.List("tmp"), IsEmpty());
}

TEST_F(FuzzTestTest, WithoutInstrumentationItReplaysGeneratesAndShrinks) {
  program_ = BUGGY_TESTS_PLAIN;
  EXPECT_EQ(Test("Bug.Needle").status, 0);
  dir_.Write("data/Bug.Needle/corpus-v1/any-name", kNeedleInput);
  EXPECT_THAT(Test("Bug.Needle").out, HasSubstr(kNeedle));

  const std::string out = Test("Bug.Shallow").out;
  EXPECT_THAT(out, HasSubstr("too large"));
  EXPECT_THAT(out, HasSubstr("numbers = {1001};\n  bool argument2 = false;"));

  const Ended fuzzed = Fuzz("Bug.Shallow");
  EXPECT_EQ(fuzzed.status, 1);
  EXPECT_THAT(fuzzed.out, HasSubstr("--fuzz needs coverage instrumentation"));
}

TEST_F(FuzzTestTest, ACrashFailsOnlyItsOwnTest) {
  const Ended ended = Test("Bug.Overrun:Bug.Throws:Bug.Plain*:Sound.*");
  EXPECT_EQ(ended.status, 1);
  EXPECT_THAT(ended.out, HasSubstr("heap-buffer-overflow"));
  EXPECT_THAT(ended.out, HasSubstr(R"(("P\000\000"), 3};)"));
  EXPECT_THAT(ended.out, HasSubstr("uint8_t index = 10;"));
  EXPECT_THAT(ended.out, HasSubstr("[  PASSED  ] 2 tests."));
}

TEST_F(FuzzTestTest, AHangIsAFailure) {
  const Ended ended = Test("Bug.Hangs", {"CEREBRO_FUZZ_TIMEOUT=1"});
  EXPECT_THAT(ended.out, HasSubstr("timeout"));
  EXPECT_THAT(ended.out, HasSubstr("bool waits = true;"));
}

TEST_F(FuzzTestTest, SeesFixturesAndOtherThreadsAssertions) {
  EXPECT_THAT(Fuzz("Prepared.SeesItsFixture").out, HasSubstr("number = 78;"));
  EXPECT_THAT(Test("Bug.OnAnotherThread").out, HasSubstr("int number = 50;"));
}

TEST_F(FuzzTestTest, ExamplesAreRunAndChecked) {
  const std::string out = Test("Bug.OnlyInAnExample").out;
  EXPECT_THAT(out, HasSubstr("text = \"secret\";\n  int number = 99;"));
  EXPECT_THAT(out, HasSubstr("That is example 3."));
  EXPECT_EQ(Fuzz("Bug.OnlyInAnExample", {"-runs=0"}).status, 77);
  EXPECT_THAT(Test("Bug.BadExample").out,
              HasSubstr("example 1 of Bug.BadExample is outside"));
}

TEST_F(FuzzTestTest, AnUnknownNameListsTheKnownOnes) {
  for (const char* flag :
       {"--fuzz=Bug.PlainTestOfTheSameSuite", "--fuzz", "--fuzz=Bug.*"}) {
    const Ended ended = RunProcess(Make({flag}));
    EXPECT_EQ(ended.status, 1);
    EXPECT_TRUE(ended.Logged("  --fuzz=Bug.Needle\n")) << ended;
    EXPECT_THAT(ended.out, Not(HasSubstr("RUN")));
  }
}

TEST_F(FuzzTestTest, EngineFlagsAndPathsApply) {
  const Ended passed = Fuzz("Sound.Skips", {"-runs=500", dir_.MakeDir("own")});
  EXPECT_EQ(passed.status, 0);
  EXPECT_TRUE(passed.Logged("Done 500 runs")) << passed;
  EXPECT_THAT(dir_.List("own"), Not(IsEmpty()));
  EXPECT_THAT(dir_.List("data/Sound.Skips/corpus-v1"), IsEmpty());

  EXPECT_EQ(
      Fuzz("Bug.Shallow", {"-error_exitcode=9", "-artifact_prefix=x-"}).status,
      9);
  EXPECT_EQ(dir_.List(".", "x-crash-").size(), 1u);
  EXPECT_EQ(Findings("Bug.Shallow").size(), 1u);
  EXPECT_EQ(RunProcess(Make({"--fuzz=Bug.Shallow", "-regress=1"})).status, 77);

  const Ended replayed = Fuzz("Bug.Needle", {dir_.Write("f", kNeedleInput)});
  EXPECT_EQ(replayed.status, 77);
  EXPECT_TRUE(replayed.Logged(kNeedle)) << replayed;
  EXPECT_THAT(Fuzz("Bug.Needle", {"-runs=many"}).out, HasSubstr("-runs=many"));
}

TEST_F(FuzzTestTest, KeepGoingSavesEachAssertionOnce) {
  Fuzz("Bug.TwoBugs", {"-keep_going=1", "-runs=3000"});
  EXPECT_THAT(Findings("Bug.TwoBugs"),
              ElementsAre("\x44\x33\x22\x11", "\x88\x77\x66\x55"));
}

TEST_F(FuzzTestTest, AnInterruptionIsNoFinding) {
  Process process(Make({"--fuzz=Sound.Skips"}));
  ASSERT_TRUE(process.WaitForLog("INITED"));
  process.Signal(SIGINT);
  EXPECT_EQ(process.Wait().status, 72);
  EXPECT_TRUE(process.WaitForGroup());
  EXPECT_THAT(Findings("Sound.Skips"), IsEmpty());
}

TEST_F(FuzzTestTest, MistakesInTheSetUpFailTheTest) {
  EXPECT_THAT(Test("Sound.Skips", {"CEREBRO_FUZZ_RUNS=lots"}).out,
              HasSubstr("CEREBRO_FUZZ_RUNS=lots: expected a whole number"));
  dir_.Write("data/Sound.Skips/findings-v4/crash-1", "x");
  const Ended ended = Test("Sound.Skips");
  EXPECT_EQ(ended.status, 1);
  EXPECT_THAT(ended.out, HasSubstr("findings-v4' is not in version 1"));
}

}  // namespace
}  // namespace cerebro::test
