// How cerebro-run runs a program: in a loop or in forks.

#include "engine/program/main_call.h"
#include "engine/program/pacer.h"
#include "tests/e2e/programs/fixture.h"

namespace cerebro::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

// With no compares it does not reach the bug.
Words Harmless() {
  return {"-runs=1500", "-use_cmp=0",        "-use_memmem=0",
          "-max_len=3", "-rss_limit_mb=600", "corpus"};
}

class LoopTest : public ProgramTest,
                 public testing::WithParamInterface<std::string> {};

TEST_P(LoopTest, PutsBackMemoryLibcAndTheKernelsState) {
  for (const char* habit : {"memory", "libc", "kernel"})
    EXPECT_TRUE(Loops(Fuzz(Harmless(), {Program(GetParam()), "-h", habit})))
        << habit;
}

TEST_P(LoopTest, EachRunHasTheSameFiles) {
  Write("work/settings", "the user's");
  Write("above", "");
  Command command = Fuzzer(Tool("cerebro-run"),
                           Join(Harmless(), {"--", Program(GetParam()), "-h",
                                             "files", "-a../above", "@@"}));
  command.directory = Path("work");
  EXPECT_TRUE(Loops(RunProcess(command)));
  EXPECT_THAT(List("work"), testing::ElementsAre("corpus", "settings"));
  EXPECT_EQ(Read("work/settings"), "the user's");
  EXPECT_THAT(List("/tmp", "diverted-"), IsEmpty());
}

TEST_P(LoopTest, FindsABugOnStdinAndInAFileEitherWay) {
  for (const char* way : {"-in_process=1", "-in_process=0"}) {
    for (const Words& input : {Words{}, Words{"@@"}}) {
      const Ended ended =
          Fuzz({"-runs=20000", way},
               Join({Program(GetParam()), "-h", "nothing"}, input));
      EXPECT_TRUE(Saved(ended, "crash", "BUG!"));
      EXPECT_NE(ended.status, 0);
      Remove(Artifacts().at(0));
    }
  }
}

TEST_P(LoopTest, RunsExitHandlersAndDestructors) {
  Write("corpus/seed", "LAST");
  EXPECT_TRUE(
      Saved(Fuzz({"-runs=0", "corpus"}, {Program(GetParam()), "-h", "libc"}),
            "crash", "LAST"));
}

TEST_P(LoopTest, ConstructsTheGlobalsOfCxxAnew) {
  const std::string program = BuildProgram(
      {.compiler = "clang++",
       .text = R"(
      #include <iostream>
      #include <map>
      #include <memory>
      #include <stdexcept>
      #include <string>
      std::map<std::string, int> counts = {{"a long key that is on the heap", 1}};
      int main() {
        static auto once = std::make_unique<int[]>(10);
        std::ios::sync_with_stdio(false);
        if (counts.size() != 1 || once[0]++ != 0 || !std::cin.good()) abort();
        for (std::string word; std::cin >> word;) ++counts[word];
        counts.erase(counts.begin());
        new std::string(100, 'x');
        try { if (counts.size() > 1) throw std::runtime_error("many"); }
        catch (...) { exit(1); }
      })",
       .flags = {GetParam().empty() ? "-O1" : "-fsanitize=address"}});
  EXPECT_TRUE(Loops(Fuzz({"-runs=5000"}, {program})));
}

TEST_P(LoopTest, APluginGuidesTheSearchAndHasItsVariablesPutBack) {
  const std::string plugin = BuildProgram({.text = R"(
      #include <stdlib.h>
      static int calls;
      void Check(const char* text, size_t size) {
        if (calls++ > 0) exit(1);
        if (size > 2 && text[0] == 'P' && text[1] == 'L' && text[2] == 'G') abort();
      })",
                                           .flags = {"-shared", "-fPIC", "-O0"},
                                           .name = "plugin.so"});
  const Ended ended = Fuzz({"-runs=100000"},
                           {Program(GetParam()), "-h", "plugin", "-a", plugin});
  EXPECT_TRUE(Saved(ended, "crash", "PLG"));
  EXPECT_THAT(ended.log, Not(HasSubstr("in a fork")));
}

TEST_P(LoopTest, AHarnessForAflKeepsItsSetUpAndRunsByItself) {
  const std::string program = BuildProgram(
      {.text = R"(
      #include <stdlib.h>
      #include <string.h>
      __AFL_FUZZ_INIT();
      __AFL_COVERAGE();
      int main(void) {
        char* table = strdup("set up");
      #ifdef __AFL_HAVE_MANUAL_CONTROL
        __AFL_INIT();
      #endif
        unsigned char* buffer = __AFL_FUZZ_TESTCASE_BUF;
        int rounds = 0;
        while (__AFL_LOOP(100)) {
          const int size = __AFL_FUZZ_TESTCASE_LEN;
          __AFL_COVERAGE_ON();
          char local[8] = "";
          if (++rounds > 100 || strcmp(table, "set up") != 0) abort();
          memset(malloc(100000), 1, 100000);
          if (size == 2) exit(1);
          if (size >= 8) memcpy(local, buffer, 7);
          if (strcmp(local, "magic!!") == 0) abort();
        }
      })",
       .flags = {"-Wall", "-Werror", "-O0",
                 GetParam().empty() ? "-g" : "-fsanitize=address"}});
  EXPECT_TRUE(Loops(
      Fuzz({"-runs=10000", "-max_len=7", "-rss_limit_mb=600"}, {program})));
  const Ended ended = Fuzz({"-runs=100000"}, {program});
  EXPECT_TRUE(Saved(ended, "crash", "magic!!"));
  EXPECT_EQ(Reproduce(ended).status, 128 + SIGABRT);
}

INSTANTIATE_TEST_SUITE_P(Sanitizers, LoopTest, testing::Values("", "address"),
                         [](const auto& it) {
                           return it.param.empty() ? "none" : it.param;
                         });

TEST_F(ProgramTest, ThreadsAndChildrenGetAForkAndStillGuide) {
  for (const auto& [habit, why] :
       {std::pair("thread", "starts a thread"),
        std::pair("child", "starts another process")}) {
    const Ended ended =
        Fuzz({"-runs=20000"}, {Program("address"), "-h", habit});
    EXPECT_TRUE(Saved(ended, "crash", "BUG!"));
    EXPECT_THAT(ended.log, HasSubstr(why));
    Remove(Artifacts().at(0));
  }
}

TEST_F(ProgramTest, OnlyTheInputsThatStartAChildGetAFork) {
  Write("corpus/seed", "SHELL");
  const Ended ended = Fuzz({"-runs=3000", "-keep_going=1", "corpus"},
                           {Program(), "-h", "shell"});
  EXPECT_THAT(
      ended.log,
      HasSubstr(
          "an input runs in a fork if the program starts another process"));
  EXPECT_THAT(ended.log, Not(HasSubstr("each input")));
}

TEST_F(ProgramTest, ForksOnceTheLoopCoversOtherEdges) {
  const Ended ended = Fuzz({"-runs=20000"}, {Program(), "-h", "differ"});
  EXPECT_THAT(ended.log, HasSubstr("covers other edges in a loop"));
  EXPECT_TRUE(Saved(ended, "crash", "BUG!"));
}

TEST_F(ProgramTest, OneInputInManyThatDiffersDoesNotEndTheLoop) {
  const auto log = [this] {
    return Fuzz({"-runs=0", "corpus"}, {Program(), "-h", "differ-rarely"}).log;
  };
  Write("corpus/rare", "RARE");
  Write("corpus/first", "a");
  EXPECT_THAT(log(), HasSubstr("covers other edges in a loop"));
  for (int i = 10; i < 30; ++i)
    Write("corpus/" + std::to_string(i), std::to_string(i));
  EXPECT_THAT(log(), ::testing::Not(HasSubstr("covers other edges")));
}

TEST_F(ProgramTest, AFailureOfTheLoopAloneIsNoFindingAndCostsNoSeed) {
  Write("corpus/seed", "abc");
  const Ended ended = Fuzz(Join(Harmless(), {"-runs=100"}),
                           {Program("address"), "-h", "fail-later"});
  EXPECT_TRUE(Ends(ended, 0, {"again and again only in a loop", "corp: 1/3b"}));
  EXPECT_THAT(Artifacts(), IsEmpty());
}

[[noreturn]] void SpinAtPace(program::Facts& facts, const program::Pace& pace) {
  static Channel channel;
  program::StartPacing(facts, channel, /*borders=*/nullptr, [] { _exit(7); });
  program::is_in_main = true;
  program::BeginPacedRun(pace);
  while (facts.overrun == 0 || !program::Pace::Of(0, facts).cuts) continue;
  _exit(0);
}

TEST(PacerTest, WaitsForSlowMutantsUntilTheyHaveHadTheirShareAndThenCuts) {
  static program::Facts facts;
  program::Pace pace = program::Pace::Of(/*expected=*/0, facts);
  EXPECT_EXIT(SpinAtPace(facts, pace), testing::ExitedWithCode(0), "");
  pace.cuts = true;
  EXPECT_EXIT(SpinAtPace(facts, pace), testing::ExitedWithCode(7), "");
}

TEST_F(ProgramTest, ALoopGoesOnWholeAfterHangs) {
  Write("corpus/seed", "I");
  const Ended ended = Fuzz({"-max_total_time=3", "-timeout=1", "-keep_going=1",
                            "-max_len=3", "corpus"},
                           {Program("address"), "-h", "hang"});
  EXPECT_TRUE(Ends(ended, 70, {"Findings: 1\n"}));
  EXPECT_THAT(ended.log, Not(HasSubstr("no finding")));
}

TEST_F(ProgramTest, GccAndOtherLinkersServeToo) {
  for (const auto& [compiler, flag] : {std::pair("gcc", "-fsanitize=address"),
                                       std::pair("clang-19", "-fuse-ld=lld")}) {
    ASSERT_TRUE(Ends(
        RunProcess({{Tool("cerebro-cc"), flag, "-fsanitize=address", "-s",
                     "-Wl,--gc-sections",
                     SourcePath("tests/e2e/programs/tool.c"), "-o", "tool"},
                    {std::string("CEREBRO_CC=") + compiler},
                    path()}),
        0));
    EXPECT_TRUE(Loops(Fuzz(Harmless(), {"./tool", "-h", "libc"}))) << compiler;
    EXPECT_TRUE(Saved(Fuzz({"-runs=20000"}, {"./tool", "-h", "nothing"}),
                      "crash", "BUG!"));
    Remove(Artifacts().at(0));
  }
}

}  // namespace
}  // namespace cerebro::test
