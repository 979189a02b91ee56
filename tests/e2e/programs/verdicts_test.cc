// What cerebro-run takes for a finding or a mistake, and the engine's modes.

#include "tests/e2e/programs/fixture.h"

namespace cerebro::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

TEST_F(ProgramTest, ExitCodesAndOutputAreItsOwnBusiness) {
  const Ended ended = Fuzz({"-runs=2000"}, {Program("address"), "-h", "print"});
  EXPECT_TRUE(Loops(ended));
  EXPECT_THAT(ended.log + ended.out, Not(HasSubstr("chatter")));
}

TEST_F(ProgramTest, ItsOwnSignalsNeitherStopNorFailTheRun) {
  Fill("corpus", {"U", "I"});
  const Ended ended =
      Fuzz({"-runs=300", "-max_len=3", "corpus"}, {Program(), "-h", "signal"});
  EXPECT_TRUE(Ends(ended, 0, {"Done 300 runs", "sends a signal"}));
  EXPECT_THAT(ended.log, Not(HasSubstr("killed")));
}

TEST_F(ProgramTest, TheLogGivesACommandThatFailsTheRealProgram) {
  Write("corpus/seed", "BUG!");
  for (const Words& rest :
       {Words{"nothing"}, Words{"nothing", "-a", "it's $odd", "@@"},
        Words{"suffix", "@@.tar.gz"}, Words{"short-name", "@@"}}) {
    const Ended real = Reproduce(
        Fuzz({"-runs=0", "corpus"}, Join({Program("address"), "-h"}, rest)));
    EXPECT_TRUE(Ends(real, 1, {"AddressSanitizer: SEGV"}));
    EXPECT_THAT(real.log, Not(HasSubstr("Cerebro")));
  }
}

TEST_F(ProgramTest, ThatCommandCopiesTheFileOnlyIfItMust) {
  Write("corpus/seed", "BUG!");
  EXPECT_TRUE(
      Ends(Fuzz({"-runs=0", "corpus"}, {Program(), "-h", "nothing", "@@"}), 77,
           {"-h nothing ./crash-"}));
}

TEST_F(ProgramTest, WhatTheRealProgramPassesIsNoFinding) {
  Write("corpus/seed", "X");
  EXPECT_TRUE(
      Ends(Fuzz({"-runs=0", "corpus"}, {Program(), "-h", "fail-in-engine"}), 0,
           {"That is no finding"}));
  EXPECT_THAT(Artifacts(), IsEmpty());
}

TEST_F(ProgramTest, AReportHasTheMessageOfAnAssertionAndCountsItOnce) {
  Fill("corpus", {"A1", "A22", "A333"});
  const Ended ended = Fuzz({"-runs=0", "-keep_going=1", "corpus"},
                           {Program("address"), "-h", "assert"});
  EXPECT_THAT(Matches(ended.log, "Assert\\(void\\): Assertion `!Starts"),
              testing::SizeIs(1))
      << ended;
  EXPECT_THAT(Artifacts(), ElementsAre("crash-" + Sha1Of("A1")));
}

TEST_F(ProgramTest, LeaksCountOnlyIfAskedFor) {
  Write("corpus/seed", "L");
  const Words command = {Program("address"), "-h", "leak"};
  EXPECT_TRUE(Loops(Fuzz({"-runs=0", "corpus"}, command)));
  EXPECT_TRUE(Saved(Fuzz({"-runs=0", "-detect_leaks=1", "corpus"}, command),
                    "leak", "L"));
}

TEST_F(ProgramTest, UndefinedBehaviourIsAFinding) {
  Write("corpus/seed", "O");
  const Ended ended =
      Fuzz({"-runs=0", "corpus"}, {Program("undefined"), "-h", "overflow"});
  EXPECT_TRUE(Saved(ended, "crash", "O"));
  EXPECT_TRUE(Ends(Reproduce(ended), 1, {"signed integer overflow"}));
}

TEST_F(ProgramTest, AHangIsATimeoutWithTheProgramsStack) {
  Write("corpus/seed", "H");
  const Ended ended = Fuzz({"-runs=0", "-timeout=1", "corpus"},
                           {Program("address"), "-h", "hang"}, {"SYMBOLIZE=1"});
  EXPECT_TRUE(
      Ends(ended, 70, {"in Hang", "$ cerebro-run -timeout=1 ./timeout-"}));
}

TEST_F(ProgramTest, ReplaysMinimizesMergesAndRegresses) {
  const Words command = {Program("address"), "-h", "nothing", "@@"};
  Write("bad", "BUG! and more");
  Fill("many", {"a", "b", "long enough"});
  EXPECT_TRUE(Ends(Fuzz({"bad"}, command), 1, {"SEGV"}));
  EXPECT_TRUE(
      Ends(Fuzz({"many/" + List("many")[0]}, command), 0, {"Executed"}));
  EXPECT_TRUE(
      Ends(Fuzz({"-regress=1", "many", "bad"}, command), 1, {"crash: bad"}));
  EXPECT_TRUE(Ends(Fuzz({"-merge=1", "corpus", "many"}, command), 0));
  EXPECT_THAT(Contents("corpus"), ElementsAre("a", "long enough"));
  Fuzz({"-minimize_crash=1", "-runs=200", "-exact_artifact_path=least", "bad"},
       command);
  EXPECT_EQ(Read("least"), "BUG!");
}

TEST_F(ProgramTest, SeveralWorkersAreRecordedAndTheReportKnowsTheCommand) {
  EXPECT_TRUE(
      Ends(Fuzz({"-fork=2", "-keep_going=1", "-run_dir=run", "-runs=4000"},
                {Program("address"), "-h", "nothing", "@@"}),
           1));
  EXPECT_TRUE(Ends(
      RunProcess(
          {{Tool("cerebro-report"), "run", "-o", "report.html"}, {}, path()}),
      0));
  EXPECT_THAT(
      Read("report.html"),
      testing::ContainsRegex(
          "cerebro-run [^ ]*crash-[0-9a-f]* -- [^ ]*tool -h nothing @@"));
}

TEST_F(ProgramTest, ALargeFindIsSavedFromInsideTheSandbox) {
  const std::string program = BuildProgram({.text = R"(
      #include <stdio.h>
      #include <stdlib.h>
      int main(void) {
        static char text[1 << 20];
        if (fread(text, 1, sizeof(text), stdin) < 100000) return 0;
        if (text[0] != 'x') exit(1);
      })",
                                            .flags = {"-O0"}});
  Write("seeds/large", std::string(100000, 'x'));
  const Ended ended = Fuzz({"-runs=3000", "corpus", "seeds"}, {program});
  EXPECT_TRUE(Loops(ended));
  EXPECT_THAT(ended.log, Not(HasSubstr("WARNING")));
  EXPECT_THAT(Contents("corpus"),
              testing::Contains(testing::SizeIs(testing::Ge(100000))));
}

TEST_F(ProgramTest, FailsItsAllocations) {
  Write("corpus/seed", "x");
  const Ended ended =
      Fuzz({"-runs=200", "-detect=alloc", "-max_len=3", "corpus"},
           {Program("address"), "-h", "allocate"});
  EXPECT_THAT(List(".", "alloc-"), testing::SizeIs(1)) << ended;
  EXPECT_TRUE(Ends(Reproduce(ended), 1, {"made to fail"}));
}

TEST_F(ProgramTest, ItsOutputIsComparedWithTheBases) {
  Write("corpus/seed", "AB");
  const Ended ended = Fuzz({"-runs=100", "-base_fuzzer=" + Program(),
                            "-fail_on_difference=1", "corpus"},
                           {Program("", {"-DCHANGED"}), "-h", "print"});
  EXPECT_TRUE(Ends(ended, 77, {"chatter 1", "chatter 2", "exit code 2"}));
}

TEST_F(ProgramTest, AimsAtItsLines) {
  EXPECT_TRUE(Ends(Fuzz({"-runs=3000", "-focus=Print"},
                        {Program("", {"-DCHANGED"}), "-h", "print"}),
                   0, {" ran"}));
}

TEST_F(ProgramTest, IsAJobForCi) {
  ASSERT_EQ(RunProcess({{"git", "init", "-q"}, {}, path()}).status, 0);
  Write("out/tool.options", "[program]\narguments = -h nothing @@\n");
  ASSERT_EQ(RunProcess({{"cp", Program(), "out/tool"}, {}, path()}).status, 0);
  for (const Words& words :
       {Words{"-runs=3000", "--", "out/tool", "-h", "nothing", "@@"},
        Words{"--state", "other", "--cores", "1", "--fuzzers", "out",
              "-runs=3000"}}) {
    EXPECT_TRUE(Ends(
        RunProcess(
            {Join({Tool("cerebro-ci"), "--seconds", "60"}, words), {}, path()}),
        77));
    EXPECT_THAT(Read("cerebro-out/summary.md"), HasSubstr("Crash"));
  }
}

TEST_F(ProgramTest, OfAnOutputFolderOfAflOnlyTheQueueIsSeeds) {
  for (const char* name : {"fuzzer_stats", "cmdline", "queue/.state/id:0",
                           "crashes/id:000000,sig:11"})
    Write(std::string("out/default/") + name, "BUG!");
  Write("out/default/queue/id:000000,orig:a", "seed");
  EXPECT_TRUE(
      Ends(Fuzz({"-runs=0", "corpus", "out"}, {Program(), "-h", "nothing"}), 0,
           {"corp: 1/4b", "1 crash(es)"}));
  // That folder may be the corpus, which is read again from time to time.
  Write("out/default/plot_data", "too long to be run");
  EXPECT_THAT(Fuzz({"-max_total_time=2", "-max_len=4", "out"},
                   {Program(), "-h", "print"})
                  .log,
              Not(HasSubstr("cutting")));
}

TEST_F(ProgramTest, RefusesWhatItCannotFuzz) {
  EXPECT_TRUE(
      Ends(Fuzz({}, {"true"}), 1,
           {"'true' is not instrumented; build it with CC=cerebro-cc"}));
  EXPECT_TRUE(Ends(Fuzz({}, {"./missing"}), 1, {"'./missing' is no program"}));
  EXPECT_TRUE(Ends(Fuzz({}, {Target()}), 1, {"run it without cerebro-run"}));
  EXPECT_TRUE(Ends(Fuzz({}, {}), 1, {"name the program after --"}));
  EXPECT_TRUE(Ends(Fuzz({}, {Program(), "-h", "what"}), 1,
                   {"never reads its input", "Put @@",
                    "code 2 and says: tool: name a habit"}));
  const std::string empty = "int main(void) { return 0; }";
  EXPECT_TRUE(
      Ends(Fuzz({}, {BuildProgram({.text = empty, .flags = {"-static"}})}), 1,
           {"without -static"}));
  EXPECT_TRUE(Ends(
      Fuzz({},
           {BuildProgram({.text = empty, .flags = {"-fno-sanitize=fuzzer"}})}),
      1, {"none of its code is instrumented"}));
}

}  // namespace
}  // namespace cerebro::test
