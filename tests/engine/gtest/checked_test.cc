// No fuzz test passes unchecked, and each failure says what it can.

#include "absl/strings/str_split.h"
#include "gmock/gmock.h"
#include "tests/engine/gtest/program_fixture.h"

namespace cerebro::test {
namespace {

using testing::ContainsRegex;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class CheckedTest : public ProgramFixture {
 protected:
  CheckedTest() {
    program_ = BuildFuzzTests(
        {.compiler = "clang++-19", .files = {ProgramPath("fixture_tests.cc")}});
  }

  // Runs the command that a failure gives for a debugger.
  Ended Debug(const std::string& out) const {
    const size_t start = out.find("gdb -ex run --args ");
    Words words =
        absl::StrSplit(out.substr(start, out.find('\n', start) - start), ' ');
    words.insert(words.begin() + 3, {"-ex", "backtrace", "-nx", "-batch"});
    return RunProcess({words, {}, dir_.path()});
  }
};

TEST_F(CheckedTest, AMockInASharedFixtureIsVerified) {
  for (const char* runs : {"CEREBRO_FUZZ_RUNS=0", "CEREBRO_FUZZ_RUNS=100"}) {
    EXPECT_EQ(Test("Saver.Writes", {runs}).status, 0);
    const Ended ended = Test("Saver.Forgets", {runs});
    EXPECT_EQ(ended.status, 1);
    EXPECT_THAT(ended.out, HasSubstr("never called"));
  }
  EXPECT_EQ(Fuzz("Saver.Writes", {"-runs=100"}).status, 0);
}

TEST_F(CheckedTest, AFreshFixtureBlamesTheInput) {
  EXPECT_THAT(Test("Saver.ForgetsOne").out, HasSubstr("int n = 424242;"));
  EXPECT_THAT(Fuzz("Handles.LeavesSomeOpen").out, HasSubstr("int n = 501;"));
  EXPECT_EQ(Test("Keys.AreNewEachTime").status, 0);
}

TEST_F(CheckedTest, ASharedTearDownSeesWhatTheBodyDid) {
  for (const Ended& ended : {Test("Handles.LeavesOneOpen"),
                             Fuzz("Handles.LeavesOneOpen", {"-runs=2000"})}) {
    EXPECT_EQ(ended.status, 1);
    EXPECT_THAT(ended.out, HasSubstr("CEREBRO_FUZZ_TEST_FRESH would find"));
  }
}

TEST_F(CheckedTest, ASharedFixtureIsSetUpAndTornDownOnce) {
  EXPECT_EQ(Test("Handles.Closes").status, 0);
  EXPECT_EQ(dir_.Read("events"), "<>");
  EXPECT_EQ(Test("Handles.Closes:Handles.AreNot*").status, 0);
}

TEST_F(CheckedTest, ASharedFixtureMaySkipOrThrow) {
  const Ended skipped = Test("Handles.Closes", {"SKIP_ALL=1"});
  EXPECT_THAT(skipped.out, HasSubstr("no handles here"));
  EXPECT_THAT(skipped.out, HasSubstr("[  SKIPPED ] Handles.Closes"));
  const Ended thrown = Test("Handles.Closes", {"THROW=1"});
  EXPECT_EQ(thrown.status, 1);
  EXPECT_THAT(thrown.out, HasSubstr("out of handles"));
}

TEST_F(CheckedTest, AFixtureWithAThreadIsGuidedAndChecked) {
  EXPECT_THAT(Test("Pool.Magic").out, HasSubstr("word = \"magic-word\";"));
  EXPECT_THAT(Fuzz("Pool.Magic").out, HasSubstr("word = \"magic-word\";"));
  EXPECT_THAT(Test("Pool.Soils").out, HasSubstr("Value of: is_dirty"));
}

TEST_F(CheckedTest, AFailureThatNeedsEarlierInputsSaysSo) {
  EXPECT_THAT(Test("Keys.AreNew").out, HasSubstr("pass alone"));
}

TEST_F(CheckedTest, SkippedInputsGuideTheSearchButAreNotSaved) {
  EXPECT_THAT(Fuzz("Skips.HideABug", {"-runs=100000"}).out,
              HasSubstr("text = \"v1.2-a\";"));
  Run({"--fuzz=Skips.HideABug", "-runs=0", dir_.MakeDir("start")}, {"FIXED=1"});
  Run({"--fuzz=Skips.HideABug", "-runs=20000", "-seed=1",
       dir_.MakeDir("grown")},
      {"FIXED=1"});
  Words found = dir_.Contents("grown");
  for (const std::string& first : dir_.Contents("start"))
    std::erase(found, first);
  EXPECT_THAT(found, Each(StartsWith("v1.2-")));
}

TEST_F(CheckedTest, SkipsAreCountedAndWarnedOf) {
  const Ended all = Test("Skips.All", {"CEREBRO_FUZZ_RUNS=2000"});
  EXPECT_THAT(all.out, HasSubstr("2000 inputs ran, 2000 skipped"));
  EXPECT_THAT(all.out, HasSubstr("[  SKIPPED ] Skips.All"));
  const Ended most = Test("Skips.Most");
  EXPECT_TRUE(most.Logged("WARNING: Skips.Most skipped 9")) << most;
  EXPECT_THAT(most.out, HasSubstr("[       OK ] Skips.Most"));
}

TEST_F(CheckedTest, ACrashLeadsWithItsOwnWordsAndItsValues) {
  for (const auto& [name, words] :
       {std::pair("Text.OfThrow", "of-the-exception"),
        std::pair("Text.OfAssert", "of-the-assert"),
        std::pair("Text.OfCheck", "of-the-check")}) {
    const std::string out = Test(name).out;
    EXPECT_LT(out.find(words), out.find("int n = 7;")) << out;
    EXPECT_LT(out.find("int n = 7;"), out.find("    #0 ")) << out;
  }
}

TEST_F(CheckedTest, UnderFuzzTheValuesComeBeforeTheSignal) {
  Command both = Make({"--fuzz=Least.Equal", "-seed=1", "-runs=100000"});
  both.arguments.insert(both.arguments.begin(),
                        {"sh", "-c", "\"$@\" 2>&1", "sh"});
  const std::string out = RunProcess(both).out;
  EXPECT_LT(out.find("int a = 11;"), out.find("signal")) << out;
  EXPECT_THAT(out, HasSubstr("ERROR: libFuzzer: deadly signal"));
  EXPECT_THAT(out, HasSubstr("Test unit written to"));
}

TEST_F(CheckedTest, KeepGoingTellsExpectationsAndCallersApart) {
  for (const char* name : {"Mock.HasTwoBugs", "Helper.HasTwoCallers"}) {
    Fuzz(name, {"-keep_going=1", "-runs=100"});
    EXPECT_THAT(Findings(name), ElementsAre(std::string("\x57\x04\0\0", 4),
                                            std::string("\xAE\x08\0\0", 4)));
  }
}

TEST_F(CheckedTest, ValuesShrinkToTheLeastWithAnySeed) {
  for (const char* seed : {"1", "2", "3", "4"}) {
    // The default runs miss Least.Index for one seed in eight, and which seeds
    // those are differs from build to build. A search ends at its failure.
    const std::string out =
        Test("Least.*", {std::string("CEREBRO_FUZZ_SEED=") + seed,
                         "CEREBRO_FUZZ_RUNS=1000000"})
            .out;
    for (const char* least : {" n = 1007;", " a = 11;\n  int b = 11;",
                              " i = 7;", " id = 9007199254740993;"})
      EXPECT_THAT(out, HasSubstr(least));
  }
}

TEST_F(CheckedTest, PrintToGivesAComment) {
  EXPECT_THAT(Test("Own.IsPrinted").out,
              HasSubstr("::Make({/*level=*/0}) /* level * / 0 */"));
}

TEST_F(CheckedTest, AnExampleWithNoBytesIsStillRun) {
  const Ended tested = Test("Own.HasAnExampleWithNoSplit");
  EXPECT_THAT(tested.out, HasSubstr("That is example 1."));
  EXPECT_THAT(Debug(tested.out).out, HasSubstr("NoSplit_Fuzz::Body"));
  EXPECT_EQ(Fuzz("Own.HasAnExampleWithNoSplit", {"-runs=0"}).status, 77);
}

TEST_F(CheckedTest, WhatAFailurePrintsStopsADebuggerAtIt) {
  EXPECT_THAT(Debug(Test("Least.Equal").out).out,
              ContainsRegex("Equal_Fuzz::Body \\(this=.*, a=11, b=11\\)"));
  EXPECT_THAT(Debug(Test("Text.OfThrow").out).out, HasSubstr("n=7)"));
}

TEST_F(CheckedTest, AnEnumerationDoesNotFloodTheDebugger) {
  const Ended ended = RunProcess(
      {{"gdb", "-nx", "-batch", "-ex", "break fixture_tests.cc:17", program_}});
  EXPECT_THAT(ended.out, HasSubstr("Breakpoint 1"));
  EXPECT_LT(ended.out.size() + ended.log.size(), 2000u);
}

// Other frameworks.

TEST_F(CheckedTest, ATestThatAnotherMainNeverRunsIsAnError) {
  const std::string fuzz_test =
      "#define GTEST_DONT_DEFINE_FAIL 1\n#define GTEST_DONT_DEFINE_SUCCEED 1\n"
      "#include <cerebro/fuzz_test.h>\nCEREBRO_FUZZ_TEST(A, B, int) {}\n"
      "TEST_CASE(\"own\") { CHECK(1 + 1 == 2); }\n";
  using Framework =
      std::tuple<std::string, std::string, std::vector<std::string>>;
#if __has_include(<catch2/catch.hpp>)
  const Framework catch2 = {
      "#define CATCH_CONFIG_MAIN\n#include <catch2/catch.hpp>\n",
      "own",
      {"-g0"}};
#else
  const Framework catch2 = {
      "#include <catch2/catch_test_macros.hpp>\n"
      "#include <catch2/catch_session.hpp>\n"
      "int main(int n, char** words) { return Catch::Session().run(n, words); "
      "}\n",
      "own",
      {"-g0", "-lCatch2"}};
#endif
  const Framework doctest = {
      "#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN\n"
      "#include <doctest/doctest.h>\n",
      "-tc=own",
      {"-g0"}};
  for (const auto& [start, argument, flags] : {catch2, doctest}) {
    program_ = BuildFuzzTests(
        {.compiler = "clang++-19", .text = start + fuzz_test, .flags = flags});
    for (const Ended& ended : {Run({}), Run({argument})}) {
      EXPECT_EQ(ended.status, 1);
      EXPECT_TRUE(ended.Logged("ERROR: A.B has not run")) << ended;
      EXPECT_THAT(ended.out, Not(HasSubstr("FAILED")));
    }
  }
}

}  // namespace
}  // namespace cerebro::test
