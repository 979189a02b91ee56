// -detect=uninit.

#include "tests/e2e/detect/fixture.h"

namespace cerebro::test {
namespace {

class UninitTest : public DetectBuildTest {
 protected:
  static std::string Uninit() {
    return Library("uninit", {GetParam(), "-fsanitize-link-runtime"});
  }
  Ended Search(const std::string& name) const {
    return DetectTest::Search(Uninit(), name, "uninit", "Ubc");
  }
  void ExpectOneFinding(const std::string& name, const std::string& title,
                        const Words& texts) const {
    const Ended ended = Search(name);
    EXPECT_THAT(Table(ended), ElementsAre(ContainsRegex("^uninit: " + title)));
    EXPECT_TRUE(Ends(ended, ended.status, texts));
    ExpectReplays(Uninit(), name, "uninit", texts);
  }
};

INSTANTIATE_TEST_SUITE_P(, UninitTest, testing::Values(kAsan, kNoRuntime),
                         BuildName);

TEST_P(UninitTest, EachUseIsAFindingWithItsBlockAndOffset) {
  const Ended ended = Search("OnHeap");
  EXPECT_THAT(Table(ended), UnorderedElementsAre(
                                HasSubstr("unwritten memory in Act "),
                                HasSubstr("unwritten memory in ActOnName ")));
  EXPECT_TRUE(Ends(
      ended, 77,
      {"byte 9 of a block of 24 bytes", "byte 16 of a block of 24 bytes"}));
  ExpectReplays(Uninit(), "OnHeap", "uninit", {"allocated at:", " in OnHeap "});
}

TEST_P(UninitTest, AVariableIsFilledAgainAfterEarlierCalls) {
  ExpectOneFinding("OnStack", "use of unwritten memory in Act ",
                   {"of the stack frame of OnStack"});
}

TEST_P(UninitTest, ReallocHasFreshBytes) {
  ExpectOneFinding("BehindRealloc", ".* in BehindRealloc ",
                   {"byte 200 of a block of 300"});
}

TEST_P(UninitTest, AResultCounts) {
  ExpectOneFinding("InResult", "use of unwritten",
                   {"A result depends", "byte 5 of a block of 8"});
}

TEST_P(UninitTest, ACrashOfAFillNamesItsByte) {
  ExpectOneFinding("AsIndex",
                   "SEGV in AsIndex .*, after filling unwritten memory",
                   {"byte 9000 of a block of 1048576"});
}

TEST_P(UninitTest, CopiesAndCachesAreQuiet) {
  const Ended ended = Search("Sound");
  EXPECT_TRUE(Ends(ended, 0));
  EXPECT_THAT(ended.log, Not(HasSubstr("unstable")));
}

TEST_P(UninitTest, AnUnstableTargetIsNamedAndGivesNoFinding) {
  for (const std::string name : {"Unstable", "CountsRuns"})
    EXPECT_TRUE(Ends(Search(name), 0, {"is unstable", "differ in " + name}));
}

TEST_F(DetectTest, AsanNamesTheVariable) {
  for (const char* compiler : {"clang-14", "clang-19"}) {
    EXPECT_TRUE(Ends(Search(Library("uninit", {kAsan, "-O0"}, compiler),
                            "InArray", "uninit", "a"),
                     77, {"byte 7 of 'letters', a variable of 16 bytes"}));
  }
}

TEST_F(DetectTest, AHarnessThatObservesLinksWithLibFuzzer) {
  const std::string program =
      Build({.files = {DetectFile("harness.c"), DetectFile("uninit_library.c")},
             .flags = {"-fsanitize=fuzzer", IncludeFlag()},
             .links_engine = false});
  EXPECT_TRUE(Ends(RunCase(program, "InResult", {"-runs=10"}), 0));
}

}  // namespace
}  // namespace cerebro::test
