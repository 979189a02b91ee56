// -detect=alloc.

#include <filesystem>

#include "tests/e2e/detect/fixture.h"

namespace cerebro::test {
namespace {

constexpr char kFailedCall[] = "The call that was made to fail is ";

class AllocTest : public DetectBuildTest {
 protected:
  static std::string Alloc(const Words& flags = {}) {
    return Library("alloc", Join({GetParam()}, flags));
  }
  Ended Search(const std::string& name) const {
    return DetectTest::Search(Alloc(), name, "alloc", "abUc");
  }
  void ExpectOneFinding(const std::string& name, const std::string& title,
                        const std::string& call) const {
    EXPECT_THAT(Table(Search(name)),
                ElementsAre(ContainsRegex("^alloc: .*" + title)));
    ExpectReplays(Alloc(), name, "alloc", {kFailedCall + call});
    for (const std::string& file : List(".", "alloc-"))
      std::filesystem::remove(Path(file));
  }

  static std::string Cxx() {
    const Words flags = {"-fsanitize=fuzzer-no-link", GetParam(),
                         IncludeFlag()};
    return Build({.compiler = "clang++-19",
                  .files = {Build({.compiler = "clang-19",
                                   .files = {DetectFile("harness.c")},
                                   .flags = Join(flags, {"-c"}),
                                   .links_engine = false,
                                   .name = "harness.o"}),
                            DetectFile("new_library.cc")},
                  .flags = flags});
  }
};

INSTANTIATE_TEST_SUITE_P(, AllocTest, testing::Values(kAsan, kNoRuntime),
                         BuildName);

TEST_P(AllocTest, NothingFailsUnlessItIsAskedFor) {
  Write("corpus/seed", "abUc");
  EXPECT_TRUE(
      Ends(RunCase(Alloc(), "Unchecked", {"-runs=20000", "corpus"}), 0));
}

TEST_P(AllocTest, EachContextOfEachAllocatorIsFailed) {
  ExpectOneFinding("SecondContext",
                   "in SecondContext .*, after a failed allocation", "malloc");
  ExpectOneFinding("UncheckedStrdup", "in UncheckedStrdup ", "strdup");
}

TEST_P(AllocTest, ACallThatHasCrashedOneCallerIsFailedForTheOthers) {
  EXPECT_THAT(Table(Search("FarCallers")), testing::SizeIs(4));
}

TEST_P(AllocTest, ItFuzzesOnBehindAFailure) {
  ExpectOneFinding("BehindFailure", "in BehindFailure ", "malloc");
  ExpectOneFinding("FailsTwice", "in FailsTwice ",
                   "malloc, and the later ones too");
}

TEST_P(AllocTest, ReadsAndWritesFailOrFallShort) {
  ExpectOneFinding("TrustsRead", "after a short read",
                   "read, with a short count");
  ExpectOneFinding("TrustsFwrite", "after a failed write", "fwrite");
}

TEST_P(AllocTest, AnAssertionElsewhereIsAFinding) {
  ExpectOneFinding("BreaksInvariant", "deadly signal 6 in Use ", "malloc");
}

TEST_P(AllocTest, GivingUpIsNoFindingAndIsSaidOnce) {
  const Ended ended = Search("Sound");
  EXPECT_TRUE(Ends(ended, 0, {"Findings: 0"}));
  EXPECT_THAT(Matches(ended.log,
                      "gives up on purpose when malloc fails in ([A-Za-z]+)"),
              UnorderedElementsAre("MustAllocate", "NewText"));
}

TEST_P(AllocTest, ACrashThatNeedsNoFailureIsACrash) {
  EXPECT_THAT(
      Table(DetectTest::Search(Alloc(), "CrashesAnyway", "alloc", " !ab")),
      ElementsAre(StartsWith("crash: ")));
  for (const std::string& file : Artifacts())
    EXPECT_THAT(Read(file), Not(HasSubstr("trailer")));
}

TEST_P(AllocTest, OperatorNewThrows) {
  const auto search = [&](const char* name) {
    return Table(DetectTest::Search(Cxx(), name, "alloc", "ab"));
  };
  EXPECT_THAT(search("Throws"), IsEmpty());
  EXPECT_THAT(search("DeletesTwice"),
              ElementsAre(ContainsRegex("^alloc: .* in DeletesTwice")));
  EXPECT_THAT(search("TrustsNoThrow"),
              ElementsAre(ContainsRegex("^alloc: .* in TrustsNoThrow")));
}

TEST_P(AllocTest, TheHarnessIsKnownWithoutLines) {
  EXPECT_TRUE(Ends(DetectTest::Search(Alloc({"-g0"}), "Sound", "alloc", "a"), 0,
                   {"gives up on purpose"}));
}

TEST_F(DetectTest, ALeakIsOneBugByAnyPathAndCorruptionRanksFirst) {
  const std::string program = Library("alloc", {kAsan});
  const Ended ended = Search(program, "ThreeBugs", "alloc", "a");
  EXPECT_THAT(Table(ended),
              ElementsAre(StartsWith("alloc: double-free in ThreeBugs"),
                          StartsWith("alloc: SEGV in ThreeBugs"),
                          StartsWith("alloc: memory leak in MakePair")));
  ExpectReplays(program, "ThreeBugs", "alloc", {"Sanitizer", kFailedCall});
}

TEST_F(DetectTest, ABlockThatAFailedReallocHasLostIsNamedThere) {
  EXPECT_THAT(
      Table(Search(Library("alloc", {kAsan}), "LosesOldBlock", "alloc", "a")),
      ElementsAre(StartsWith("alloc: memory leak in Extend ")));
}

TEST_F(DetectTest, ALaterCrashThatNeedsTheFailureIsNoPlainCrash) {
  const Ended ended = Search(Library("alloc", {kAsan}), "DamagesState", "alloc",
                             "a", {"-keep_going=0"});
  EXPECT_TRUE(Ends(ended, 1, {"but after 1 earlier one"}));
  EXPECT_THAT(Artifacts(), IsEmpty());
  EXPECT_THAT(List(".", "alloc-"), SizeIs(1));
}

TEST_F(DetectTest, NothingIsFailedWhereTheHarnessCannotBeTold) {
  EXPECT_TRUE(
      Ends(Search(Library("alloc", {kAsan, "-s"}), "Sound", "alloc", "a"), 0,
           {"not stripped"}));
}

TEST_F(DetectTest, AHangAfterAFailureDoesNotWaitForTheTimeout) {
  EXPECT_THAT(
      Table(Search(Library("alloc", {kNoRuntime}), "HangsAfterFailure", "alloc",
                   "a")),
      ElementsAre(
          "alloc: timeout in HangsAfterFailure, after a failed allocation"));
}

TEST_F(DetectTest, GivingUpIsNoFindingIfAsanHandlesAbort) {
  Write("corpus/seed", "a");
  EXPECT_TRUE(Ends(
      Run(Library("alloc", {kAsan}), {"-detect=alloc", "-runs=5000", "corpus"},
          {"CASE=Sound", "ASAN_OPTIONS=handle_abort=1"}),
      0, {"gives up on purpose"}));
}

TEST_F(DetectTest, OtherCompilersHaveTheirCallsFailed) {
  for (const std::string& program :
       {Library("alloc", {kAsan}, "clang-14"), Library("alloc", {kAsan}, "gcc"),
        Library("alloc", {"-O2", "-D_FORTIFY_SOURCE=2", "-Wl,-z,now"},
                "gcc")}) {
    for (const char* name : {"SecondContext", "TrustsRead"}) {
      EXPECT_THAT(Table(Search(program, name, "alloc", "a")),
                  ElementsAre(StartsWith("alloc: ")))
          << program;
    }
    EXPECT_THAT(Table(Search(program, "Sound", "alloc", "a")), IsEmpty())
        << program;
  }
}

TEST_F(DetectTest, AHarnessWithNoLibrarySaysSo) {
  const std::string program =
      Program("", "block = (char*)malloc(4); *block = 1; free(block);");
  EXPECT_TRUE(Ends(Run(program, {"-detect=alloc", "-runs=2000"}), 0,
                   {"has had no call to fail"}));
}

}  // namespace
}  // namespace cerebro::test
