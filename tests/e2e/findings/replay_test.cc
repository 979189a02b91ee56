// What a finding comes with: a reproducer that was tried, and whether it is
// new.

#include <cstddef>
#include <filesystem>
#include <string>

#include "gmock/gmock.h"
#include "tests/e2e/findings/fixture.h"

namespace cerebro::test {
namespace {

std::string NeedsAThenB() {
  return Program("bool armed;", R"(
    if (size == 1 && data[0] == 'A') armed = true;
    if (size == 2 && data[0] == 'B' && armed) abort();)");
}

TEST_F(FindingsTest,
       ACrashThatNeedsEarlierInputsComesWithTheFewestAndACommand) {
  Fill("corpus", {"1", "A", "2", "3", "BB"});
  for (const char* mode : {"-keep_going=0", "-keep_going=1"}) {
    const Ended ended = Run(NeedsAThenB(), {mode, "-runs=0", "corpus"});
    EXPECT_TRUE(Ends(ended, kCrashExit,
                     {"does not fail in this way alone, but after 1 earlier"}));
    const Words folders = List(".", "sequence-");
    ASSERT_THAT(folders, SizeIs(1));
    EXPECT_THAT(Contents(folders[0]), ElementsAre("A", "BB"));
    const Words commands = Matches(ended.log, "^ +\\$ (.*)");
    ASSERT_THAT(commands, SizeIs(1));
    EXPECT_EQ(RunProcess({{"bash", "-c", commands[0]}, {}, path()}).status,
              kCrashExit);
    Remove(folders[0]);
  }
}

TEST_F(FindingsTest, TheReplayCanBeTurnedOff) {
  Fill("corpus", {"A", "BB"});
  const Ended ended =
      Run(NeedsAThenB(), {"-replay_findings=0", "-runs=0", "corpus"});
  EXPECT_TRUE(Saved(ended, "crash", "BB"));
  EXPECT_THAT(ended.log, Not(HasSubstr("alone")));
}

TEST_F(FindingsTest, ACrashThatNeverComesAgainSaysSoAndIsKept) {
  Fill("corpus", {"x"});
  const Ended ended = Run(
      Program(
          "",
          R"(if (size && open("once", O_CREAT | O_EXCL, 0600) >= 0) abort();)"),
      {"-runs=0", "corpus"});
  EXPECT_TRUE(Ends(ended, kCrashExit, {"nor did it again"}));
  EXPECT_TRUE(Saved(ended, "crash", "x"));
}

TEST_F(FindingsTest, AWorkingReproducerIsNotReplacedByOneThatPassesAlone) {
  const std::string program =
      Program("int used; NOINLINE void Push() { if (++used >= 40) abort(); }",
              "for (size_t i = 0; i < size; i++) if (data[i] == 'P') Push();");
  Fill("corpus", {std::string(40, 'P')});
  Run(program, {"-keep_going=1", "-run_dir=run", "-runs=3000", "corpus"});
  EXPECT_THAT(BugsKept(program), Not(IsEmpty()));
  EXPECT_THAT(Contents("run/findings"),
              testing::Contains(std::string(40, 'P')));
}

TEST_F(FindingsTest, MemoryThatBuiltUpIsNotBlamedOnTheLastInput) {
  const std::string program = Program(
      "", "block = (char*)memset(malloc(200000), 1, 200000); usleep(500);");
  EXPECT_TRUE(Ends(Run(program, {"-runs=5000", "-rss_limit_mb=100"}), kOomExit,
                   {"built up over many runs"}));
  EXPECT_THAT(Artifacts(), IsEmpty());
}

TEST_F(FindingsTest, ALeakIsSavedAfterACacheHasFilled) {
  const std::string program =
      Program("void* volatile cache[1500]; int used;", R"(
    if (used < 1500) cache[used++] = malloc(8);
    else if (size >= 2 && data[0] == 'L' && data[1] == 'K') block = (char*)malloc(77), block = nullptr;)",
              {kAsan});
  EXPECT_TRUE(Saved(Run(program, {"-runs=100000"}), "leak", "LK"));
}

TEST_F(FindingsTest, OnlyANewFindingFailsTheRunIfSoAsked) {
  for (const char* memory : {"-verbosity=1", "-run_dir=run"}) {
    const Sandbox box;
    const auto run = [&](const char* flag) {
      return box.Run(Target(),
                     {flag, memory, "-keep_going=1", "-runs=0", "corpus"},
                     Defaults());
    };
    box.Fill("corpus", {"do:abort"});
    EXPECT_TRUE(Ends(run("-fail_on=new"), kCrashExit, {"[new]"}));
    const Ended known = run("-fail_on=new");
    EXPECT_TRUE(Ends(known, 0, {"Findings: 1"}));
    EXPECT_THAT(known.log, Not(HasSubstr("[new]")));
    EXPECT_EQ(run("-fail_on=any").status, kCrashExit);
    box.Fill("corpus", {"do:abort", "do:trap"});
    const Ended second = run("-fail_on=new");
    EXPECT_TRUE(Ends(second, kCrashExit, {"Findings: 2"}));
    EXPECT_THAT(Matches(second.log, "(.*) \\[new\\]"),
                ElementsAre(HasSubstr("act_trap")));
  }
  EXPECT_TRUE(
      Ends(Run(Target(), {"-fail_on=old"}), kMistakeExit, {"any or new"}));
}

TEST_F(FindingsTest, UnderForkOnlyTheFailureThatEndsTheRunIsAnnounced) {
  Fill("corpus", {"do:big_malloc", "do:abort,count,count"});
  const Ended ended =
      Run(Target(), {"-fork=1", "-malloc_limit_mb=100", "-runs=100", "corpus"});
  EXPECT_TRUE(Ends(ended, kCrashExit, {"that failure is ignored"}));
  EXPECT_TRUE(Saved(ended, "crash", "do:abort"));
  EXPECT_THAT(List(".", "oom-"), SizeIs(1));
  EXPECT_EQ(
      Run(Target(), {"-fork=1", "-ignore_crashes=1", "-runs=100", "corpus"})
          .status,
      0);
}

TEST_F(FindingsTest, CoverageIsPrintedAfterACrash) {
  Fill("corpus", {"a", "do:abort"});
  const Ended ended =
      Run(Target("address"), {"-print_coverage=1", "-runs=0", "corpus"},
          Defaults());
  EXPECT_THAT(Matches(ended.log, "^COVERED_FUNC.*letter_a"), SizeIs(1))
      << ended;
}

TEST_F(FindingsTest, AHangShowsTheTargetUnderTheFastUnwinder) {
  Write("input", "x");
  const std::string program = Program(
      "void Spin() { for (;;) sink = 1; } void ParseRecord() { Spin(); }",
      "ParseRecord();", {kAsan, "-O0"});
  EXPECT_TRUE(Ends(Run(program, {"-timeout=1", "input"},
                       {"SYMBOLIZE=1", "ASAN_OPTIONS=fast_unwind_on_fatal=1"}),
                   kTimeoutExit, {" in ParseRecord"}));
}

TEST_F(FindingsTest, TheReportsCommandWorksInAFolderThatIsNotUtf8) {
  MakeDir("caf\xe9");
  std::filesystem::copy_file(Target(), Path("caf\xe9/fuzzer"));
  Fill("corpus", {"do:abort"});
  Run("caf\xe9/fuzzer", {"-run_dir=run", "-runs=0", "corpus"});
  const std::string report =
      RunProcess({{REPORTER_PATH, "run"}, {}, path()}).out;
  const size_t start = report.find("$ ");
  ASSERT_NE(start, std::string::npos) << report;
  const std::string command =
      report.substr(start + 2, report.find('\n', start) - start - 2);
  EXPECT_EQ(RunProcess({{"bash", "-c", command}, {}, path()}).status,
            kCrashExit)
      << command;
}

}  // namespace
}  // namespace cerebro::test
