// -regress, -merge, -minimize_crash, -cleanse_crash, -fork and -jobs.

#include <csignal>
#include <filesystem>

#include "tests/e2e/fixture.h"

namespace cerebro::test {
namespace {

using ModesTest = FuzzerTest;

TEST_F(ModesTest, RegressRunsEveryFileOnceAndListsEachFailure) {
  const Words inputs = {"",        "do:abort",      "a",           "do:hang",
                        "do:leak", "do:big_malloc", "do:overread", "z"};
  Fill("corpus", inputs);
  Write("single", "b");
  const Ended run = Run(
      Target("address"),
      {"-regress=1", "-timeout=2", "-malloc_limit_mb=100", "corpus", "single"},
      {"TRACE=1"});
  EXPECT_TRUE(Ends(run, kCrashExit, {"REGRESS: 9 files, 5 failed"}));
  EXPECT_EQ(
      Matches(run.log, "^FAILED ([a-z]+: [^ ]+)"),
      (Words{"crash: corpus/1001", "timeout: corpus/1003", "leak: corpus/1004",
             "oom: corpus/1005", "crash: corpus/1006"}));
  EXPECT_EQ(Lines(run.out).size(), 9u);
  EXPECT_EQ(List("corpus").size(), inputs.size());
  EXPECT_EQ(Artifacts(), Words{});
}

TEST_F(ModesTest, RegressPassesOnlyIfSomethingRanAndNothingFailed) {
  EXPECT_TRUE(Ends(Run(Target(), {"-regress=1"}), kMistakeExit));
  EXPECT_TRUE(Ends(Run(Target(), {"-regress=1", "corpus"}), kMistakeExit,
                   {"no file to run"}));
  Fill("corpus", {"a"});
  EXPECT_TRUE(Ends(Run(Target(), {"-regress=1", "corpus"}), 0));
  EXPECT_TRUE(
      Ends(Run(Target(), {"-regress=1", "corpus", "gone"}), kMistakeExit));
  Fill("corpus", {"do:abort"});
  EXPECT_TRUE(
      Ends(Run(Target(), {"-regress=1", "-error_exitcode=0", "corpus"}), 1));
}

TEST_F(ModesTest, MergeAddsTheSmallestUsefulInputsAndDeletesNothing) {
  Fill("out", {"a", "aa"});
  Fill("in", {"bbb", "ab", "aaa", "", "h"});
  Fill("more", {"cccc", "c-"});
  EXPECT_TRUE(
      Ends(Run(Target(), {"-merge=1", "out", "in", "more"}, {"REJECT=1"}), 0,
           {"2 new files with 2 new features added; 2 new coverage edges"}));
  EXPECT_EQ(Contents("out"), (Words{"a", "aa", "ab", "c-"}));
  EXPECT_TRUE(Has("out/" + Sha1Of("ab")));
  EXPECT_EQ(List("in").size(), 5u);
}

TEST_F(ModesTest, MergeSavesAndSkipsEachKindOfFailure) {
  Fill("in", {"a", "do:raw_exit", "do:leak", "do:deaf_hang", "do:big_malloc",
              "bbbbbbbbbbbbbbbb"});
  EXPECT_TRUE(Ends(
      Run(Target("address"),
          {"-merge=1", "-timeout=2", "-malloc_limit_mb=100", "corpus", "in"}),
      0));
  EXPECT_EQ(Contents("corpus"), (Words{"a", "bbbbbbbbbbbbbbbb"}));
  EXPECT_EQ(Artifacts(), (Words{"crash-" + Sha1Of("do:raw_exit"),
                                "leak-" + Sha1Of("do:leak"),
                                "oom-" + Sha1Of("do:big_malloc"),
                                "timeout-" + Sha1Of("do:deaf_hang")}));
}

TEST_F(ModesTest, KilledMergeResumesFromItsControlFile) {
  Fill("in", {"a", "bb", "do:await_file", "cccccccccccccccc"});
  const Words merge = {"-merge=1", "-merge_control_file=control", "corpus",
                       "in"};
  {
    Process first(Fuzzer(Target(), merge));
    ASSERT_TRUE(first.WaitForLog("waiting"));
  }
  EXPECT_EQ(
      Matches(Read("control"), "^(STARTED .*|FT [0-9]+|COV [0-9]+)"),
      (Words{"STARTED 0 1", "FT 0", "COV 0", "STARTED 1 2", "FT 1", "COV 1"}));
  Write("go", "");
  const Ended second = Run(Target(), merge, {"TRACE=1"});
  EXPECT_TRUE(Ends(second, 0, {"2 processed earlier"}));
  EXPECT_EQ(Lines(second.out).size(), 2u);
  EXPECT_EQ(Contents("corpus"), (Words{"a", "bb", "cccccccccccccccc"}));
}

// As ClusterFuzz does, to learn what a session has added.
TEST_F(ModesTest, SecondMergeWithOneControlFileCoversOldAndNewFiles) {
  Fill("old", {"aaa", "bbb", "abab"});
  Fill("new", {"a", "ccccc"});
  const Words merge = {"-merge=1", "-merge_control_file=control", "out", "old"};
  MakeDir("out");
  EXPECT_TRUE(Ends(Run(Target(), merge), 0, {"2 new files with 2 new"}));
  Remove("out");
  MakeDir("out");
  const Ended second = Run(Target(), Join(merge, {"new"}), {"TRACE=1"});
  EXPECT_TRUE(
      Ends(second, 0, {"3 new files with 3 new features added; 3 new"}));
  EXPECT_EQ(Contents("out"), (Words{"a", "bbb", "ccccc"}));
  EXPECT_EQ(Lines(second.out).size(), 2u);
}

TEST_F(ModesTest, ControlFileThatIsDamagedForeignOrStaleLosesNothing) {
  Fill("in", {"a", "bb"});
  const Words merge = {"-merge=1", "-merge_control_file=control", "out", "in"};
  const auto merged = [&](const std::string& fuzzer) {
    Remove("out");
    MakeDir("out");
    EXPECT_TRUE(Ends(Run(fuzzer, merge), 0));
    return Contents("out");
  };
  const Words both = {"a", "bb"};
  ASSERT_EQ(merged(TargetWithLibFuzzer()), both);
  EXPECT_EQ(merged(Target()), both);
  const std::string whole = Read("control");
  for (size_t size = 0; size < whole.size(); size += 3) {
    Write("control", whole.substr(0, size));
    EXPECT_EQ(merged(Target()), both) << whole.substr(0, size);
  }
  Write("control", "no control file\n");
  EXPECT_EQ(merged(Target()), both);
  // The same name and size.
  std::filesystem::last_write_time(
      Write("in/1000", "c"), std::filesystem::last_write_time(Path("control")) +
                                 std::chrono::seconds(1));
  EXPECT_EQ(merged(Target()), (Words{"bb", "c"}));
}

TEST_F(ModesTest, MergeRunsEveryFileOfACoverageBuildAndWritesItsProfile) {
  const std::string fuzzer =
      Build({.files = {Harness("target.c"), Harness("actions.c")},
             .flags = {"-fprofile-instr-generate", "-fcoverage-mapping"}});
  Fill("in", {"a", "aa", "ab", "xaa"});
  const Ended run = Run(fuzzer, {"-merge=1", "corpus", "in"},
                        {"LLVM_PROFILE_FILE=dumps/%1m.profraw", "TRACE=1"});
  EXPECT_TRUE(Ends(run, 0));
  EXPECT_EQ(Lines(run.out).size(), 4u);
  ASSERT_EQ(List("dumps").size(), 1u);
  const Ended shown =
      RunProcess({{"llvm-profdata", "show", "--function=letter_a",
                   Path("dumps/" + List("dumps")[0])}});
  EXPECT_EQ(LastNumber(shown.out, "Function count: ([0-9]+)"), 4) << shown;
}

TEST_F(ModesTest, MergeWithValueProfileKeepsCloserCompares) {
  Fill("in", {"s---------------", "sixteen---------"});
  EXPECT_TRUE(Ends(Run(Compares(), {"-merge=1", "corpus", "in"}, {"PUZZLE=w"}),
                   0, {"1 new files"}));
  EXPECT_TRUE(
      Ends(Run(Compares(), {"-merge=1", "-use_value_profile=1", "corpus", "in"},
               {"PUZZLE=w"}),
           0, {"1 new files"}));
}

TEST_F(ModesTest, MinimizeKeepsTheBugWithAndWithoutSymbols) {
  Write("input", "some text before <bug> and some after");
  for (const char* sanitizer : {kBare, "address"}) {
    const Ended run =
        Run(Compares(sanitizer), {"-minimize_crash=1", "-runs=100", "input"},
            {"PUZZLE=two"});
    EXPECT_TRUE(Ends(run, 0, {"passing over a different bug"}));
    EXPECT_TRUE(Saved(run, "minimized-from", "<bug>"));
    EXPECT_EQ(Read("minimized-from-" + Sha1Of("<bug>")), "<bug>");
  }
}

TEST_F(ModesTest, MinimizeWritesTheExactPathEvenWithNoGain) {
  Write("input", "BUG");
  EXPECT_TRUE(Ends(Run(Target(),
                       {"-minimize_crash=1", "-runs=50",
                        "-exact_artifact_path=small", "input"},
                       {"ON_BUG=raw_exit"}),
                   0));
  EXPECT_EQ(Read("small"), "BUG");
}

TEST_F(ModesTest, CleanseBlanksAllButTheBug) {
  Write("input", "pw<bug>x");
  EXPECT_TRUE(Ends(Run(Compares(), {"-cleanse_crash=1", "input"}), kMistakeExit,
                   {"needs -exact_artifact_path"}));
  EXPECT_TRUE(
      Ends(Run(Compares(),
               {"-cleanse_crash=1", "-exact_artifact_path=clean", "input"},
               {"PUZZLE=two"}),
           0));
  EXPECT_EQ(Read("clean"), "  <bug> ");
}

TEST_F(ModesTest, ForkFillsTheCorpusAndDropsSeedsWhoseCrashIsIgnored) {
  Fill("seeds", {"do:abort", "a"});
  const Ended run =
      Run(Target(), {"-fork=2", "-ignore_crashes=1", "-runs=40000",
                     "-print_final_stats=1", "corpus", "seeds"});
  EXPECT_TRUE(Ends(run, 0, {"number_of_executed_units: 40000"}));
  EXPECT_EQ(LastNumber(run.log, "^#[0-9]+: cov: ([0-9]+)"), 8);
  EXPECT_NE(List("corpus"), Words{});
  EXPECT_TRUE(IsWhole("corpus"));
}

TEST_F(ModesTest, ForkEndsOnAFailureUnlessToldToIgnoreIt) {
  const struct {
    std::string action, kind, flag;
    int status;
  } cases[] = {{"abort", "crash-", "-ignore_crashes=", kCrashExit},
               {"big_malloc", "oom-", "-ignore_ooms=", kOomExit},
               {"idle", "timeout-", "-ignore_timeouts=", kTimeoutExit}};
  for (const auto& [action, kind, flag, status] : cases) {
    const Words flags = {"-fork=1", "-timeout=1", "-malloc_limit_mb=100"};
    const Sandbox strict;
    EXPECT_TRUE(Ends(
        strict.Run(Target(), Join(flags, {flag + "0"}), {"ON_BUG=" + action}),
        status, {"ERROR: libFuzzer: ", "written to ./" + kind}));

    const Sandbox lenient;
    Process fuzzer(lenient.Fuzzer(Target(), Join(flags, {flag + "1"}),
                                  {"ON_BUG=" + action}));
    EXPECT_TRUE(fuzzer.WaitUntil([&] { return !lenient.Artifacts().empty(); }));
    fuzzer.Signal(SIGUSR1);
    EXPECT_TRUE(Ends(fuzzer.Wait(), 0, {"exiting as requested"})) << action;
  }
}

TEST_F(ModesTest, JobsLogApartWithSeedsOfTheirOwn) {
  MakeDir("a folder; true");
  const Ended run =
      Run(Target(), {"-jobs=3", "-workers=2", "-runs=2000", "a folder; true"});
  EXPECT_TRUE(Ends(run, 0));
  EXPECT_EQ(Matches(run.log, "^Done 2000 runs").size(), 3u);
  for (int job = 0; job < 3; ++job) {
    EXPECT_EQ(LastNumber(Read("fuzz-" + std::to_string(job) + ".log"),
                         "Seed: ([0-9]+)"),
              job + 1);
  }
  EXPECT_TRUE(IsWhole("a folder; true"));
}

TEST_F(ModesTest, StopRequestDuringInitializeIsNotLost) {
  for (const char* mode : {"-fork=0", "-fork=1"}) {
    Remove("go");
    Process fuzzer(Fuzzer(Target(), {mode}, {"AT_INIT=await_file"}));
    ASSERT_TRUE(fuzzer.WaitForLog("waiting"));
    fuzzer.Signal(SIGUSR1);
    Write("go", "");
    EXPECT_TRUE(Ends(fuzzer.Wait(), 0, {"exiting as requested"})) << mode;
  }
}

TEST_F(ModesTest, TwoModesAtOnceAreRefused) {
  EXPECT_TRUE(
      Ends(Run(Target(), {"-merge=1", "-regress=1", "corpus", "corpus"}),
           kMistakeExit, {"separate modes"}));
}

}  // namespace
}  // namespace cerebro::test
