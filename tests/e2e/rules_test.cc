// The rules that hold in every mode.

#include <unistd.h>

#include <csignal>
#include <random>

#include "tests/e2e/fixture.h"

namespace cerebro::test {
namespace {

// A finding is never lost.

struct Failure {
  std::string actions;
  int status;
  std::string text;
  std::string kind = "crash";
  std::string sanitizer = kBare;
};

void PrintTo(const Failure& failure, std::ostream* stream) {
  for (char c : failure.actions) *stream << (c == ',' ? '_' : c);
  *stream << "_" << failure.sanitizer;
}

class FindingTest : public FuzzerTest,
                    public testing::WithParamInterface<Failure> {
 protected:
  FindingTest() { MakeDir("elsewhere"); }

  Ended RunWith(const Words& arguments) {
    const Failure& failure = GetParam();
    const Words limit = {failure.kind == "timeout"  ? "-timeout=1"
                         : failure.actions == "hog" ? "-rss_limit_mb=100"
                                                    : "-malloc_limit_mb=100"};
    return Run(Target(failure.sanitizer), Join(limit, arguments),
               {"ON_BUG=" + failure.actions});
  }
};

TEST_P(FindingTest, IsSavedWhenFuzzingAndReportedInReplayAndRegress) {
  const Failure& failure = GetParam();
  const Ended run = RunWith({"-runs=1000000", "corpus"});
  EXPECT_TRUE(Ends(run, failure.status, {failure.text}));
  ASSERT_TRUE(Saved(run, failure.kind, "BUG"));

  const std::string artifact = Artifacts().at(0);
  Write("input", Read(artifact));
  Remove(artifact);
  EXPECT_TRUE(Ends(RunWith({"input"}), failure.status, {failure.text}));
  EXPECT_TRUE(Ends(RunWith({"-regress=1", "input"}), failure.status,
                   {"FAILED " + failure.kind + ": input"}));
  EXPECT_EQ(Artifacts(), Words{});
}

constexpr char kSignal[] = "ERROR: libFuzzer: deadly signal";
constexpr char kExited[] = "ERROR: libFuzzer: fuzz target exited";
constexpr char kTimeout[] = "ERROR: libFuzzer: timeout after 1 seconds";
constexpr char kBigMalloc[] = "out-of-memory (malloc(314572800))";

INSTANTIATE_TEST_SUITE_P(
    Each, FindingTest,
    testing::ValuesIn(std::vector<Failure>{
        {"segv", kCrashExit, kSignal},
        {"kill", kCrashExit, kSignal},
        {"recurse", kCrashExit, kSignal},
        {"thread_recurse", kCrashExit, kSignal},
        {"smash_stack", kCrashExit, kSignal},
        {"brief_thread,double_free", kCrashExit, kSignal},
        {"close_all,abort", kCrashExit, kSignal},
        {"use_up_descriptors,abort", kCrashExit, kSignal},
        {"leave_directory,abort", kCrashExit, kSignal},
        {"reset_handlers,segv", kCrashExit, kSignal},
        {"ignore_signals,abort", kCrashExit, kSignal},
        {"own_handler,abort", kCrashExit, "own handler"},
        {"write_behind", kCrashExit, "overwrites its const input"},
        {"raw_exit", kCrashExit, kExited},
        {"quick_exit", kCrashExit, kExited},
        {"thread_exit", kCrashExit, kExited},
        {"end_thread", kCrashExit, kSignal},
        {"exec", kCrashExit, kExited},
        {"deaf_hang", kTimeoutExit, kTimeout, "timeout"},
        {"big_malloc", kOomExit, kBigMalloc, "oom"},
        {"big_calloc", kOomExit, kBigMalloc, "oom", "undefined"},
        {"big_realloc", kOomExit, kBigMalloc, "oom", "memory"},
        {"hog", kOomExit, "limit: 100Mb", "oom"},
        {"overflow_int", kSanitizerExit, "signed integer overflow", "crash",
         "undefined"},
        {"uninitialized", kSanitizerExit, "use-of-uninitialized-value", "crash",
         "memory"},
        {"race", 66, "data race", "crash", "thread"},
        {"leak", kCrashExit, "detected memory leaks", "leak", "leak"},
        {"close_all,overread", kSanitizerExit, "", "crash", "address"},
        {"thread_recurse", kSanitizerExit, "stack-overflow", "crash",
         "address"}}),
    testing::PrintToStringParamName());

using RulesTest = FuzzerTest;

TEST_F(RulesTest, FindingGoesElsewhereIfItsFolderIsGone) {
  MakeDir("found");
  Fill("corpus", {"do:remove_artifact_folder,abort"});
  const Ended run = Run(Target(), {"-artifact_prefix=found/", "corpus"});
  EXPECT_TRUE(Ends(run, kCrashExit, {"WARNING: cannot write"}));
  EXPECT_TRUE(Saved(run, "crash", "do:remove"));
}

TEST_F(RulesTest, LogGoesOnAfterTheTargetClosesItsDescriptors) {
  EXPECT_TRUE(Ends(Run(Target(), {"-runs=50"}, {"EACH_RUN=close_others"}), 0,
                   {"INITED", "Done 50 runs"}));
}

TEST_F(RulesTest, CorpusStaysPutWhenTheTargetChangesDirectory) {
  MakeDir("elsewhere/corpus");
  EXPECT_TRUE(Ends(
      Run(Target(), {"-runs=3000", "corpus"}, {"EACH_RUN=leave_directory"}),
      0));
  EXPECT_NE(List("corpus"), Words{});
  EXPECT_EQ(List("elsewhere/corpus"), Words{});
}

TEST_F(RulesTest, FindingsAreKeptWithAThreadFromAConstructor) {
  for (const std::string action : {"abort", "thread_abort", "exit", "raw_exit",
                                   "quick_exit", "kill", "exec"}) {
    const Ended run = Run(Target(), {"-runs=1000000"},
                          {"AT_LOAD=start_thread", "ON_BUG=" + action});
    EXPECT_TRUE(Ends(run, kCrashExit, {"SUMMARY: libFuzzer"})) << action;
    EXPECT_TRUE(Saved(run, "crash", "BUG")) << action;
  }
}

TEST_F(RulesTest, ThreadsFromBeforeTheFirstRunStayAlive) {
  for (const char* sanitizer : {"", "thread"}) {
    for (const char* start : {"AT_LOAD=start_thread", "AT_INIT=start_thread"}) {
      for (const char* mode : {"-fork=0", "-fork=2"}) {
        EXPECT_TRUE(
            Ends(Run(Target(sanitizer), {mode, "-runs=200", "-timeout=20"},
                     {start, "EACH_RUN=ask_thread"}),
                 0, {"Done 200 runs"}));
        EXPECT_EQ(Artifacts(), Words{}) << sanitizer << start << mode;
      }
    }
  }
}

TEST_F(RulesTest, LimitsAndModesWorkWithAThreadFromAConstructor) {
  const Words threaded = {"AT_LOAD=start_thread", "EACH_RUN=ask_thread"};
  Fill("in", {"a", "do:abort", "b"});
  EXPECT_TRUE(Ends(Run(Target(), {"-merge=1", "corpus", "in"}, threaded), 0));
  EXPECT_EQ(Contents("corpus"), (Words{"a", "b"}));
  EXPECT_TRUE(Ends(Run(Target(), {"-fork=2", "-runs=2000", "corpus"}, threaded),
                   0, {"Done 2000 runs"}));
  Write("corpus/hang", "do:announced_hang");
  const Ended run = Run(Target(), {"-timeout=1", "corpus"}, threaded);
  EXPECT_TRUE(Ends(run, kTimeoutExit));
  EXPECT_TRUE(Saved(run, "timeout", "do:announced_hang"));
}

TEST_F(RulesTest, GdbStopsAtBreakpointsAndCrashes) {
  if (!HasProgram("gdb")) GTEST_SKIP() << "gdb is not installed";
  Fill("corpus", {"c"});
  Command command =
      Fuzzer(Target(), {"-runs=1000000", "corpus"}, {"ON_BUG=segv"});
  command.arguments =
      Join({"gdb", "-nx", "-batch", "-ex", "tbreak letter_c", "-ex", "run",
            "-ex", "continue", "-ex", "backtrace", "--args"},
           command.arguments);
  const Ended run = RunProcess(command);
  EXPECT_EQ(Matches(run.out, "breakpoint 1, (letter_c)"), Words{"letter_c"})
      << run.out << run;
  EXPECT_EQ(Matches(run.out, "^#.* (act_segv|LLVMFuzzerTestOneInput) \\("),
            (Words{"act_segv", "LLVMFuzzerTestOneInput"}));
}

// No false finding.

TEST_F(RulesTest, HealthyTargetsPassUnderEverySanitizer) {
  for (const char* sanitizer :
       {kBare, "", "address", "undefined", "memory", "thread", "leak"}) {
    const Sandbox box;
    box.Write("words.dict", "\"abc\"\n");
    EXPECT_TRUE(
        Ends(box.Run(Target(sanitizer),
                     {"-runs=1500", "-dict=words.dict", "-use_value_profile=1",
                      "-print_final_stats=1", "corpus"},
                     {"EACH_RUN=compare_at_page_end,expect_no_children"}),
             0, {"Done 1500 runs"}))
        << sanitizer;
    box.MakeDir("out");
    EXPECT_TRUE(
        Ends(box.Run(Target(sanitizer), {"-merge=1", "out", "corpus"}), 0))
        << sanitizer;
    EXPECT_TRUE(
        Ends(box.Run(Target(sanitizer), {"-fork=2", "-runs=500", "out"}), 0))
        << sanitizer;
    EXPECT_EQ(box.Artifacts(), Words{}) << sanitizer;
  }
}

TEST_F(RulesTest, ChildrenOfTheTargetMayExit) {
  for (const char* sanitizer : {kBare, "address"}) {
    for (const char* at_load : {"AT_LOAD=", "AT_LOAD=start_thread"}) {
      const Ended run =
          Run(Target(sanitizer), {"-runs=3", "-malloc_limit_mb=100"},
              {"EACH_RUN=exiting_children,expect_no_children", at_load});
      EXPECT_TRUE(Ends(run, 0)) << sanitizer << at_load;
      EXPECT_EQ(Matches(run.log, "^Done [0-9]+"), Words{"Done 3"});
      EXPECT_EQ(Artifacts(), Words{});
    }
  }
}

// A watcher sleeps once for each look at its worker.
int64_t Sleeps(pid_t pid) {
  return LastNumber(ReadWholeFile("/proc/" + std::to_string(pid) + "/status"),
                    "^voluntary_ctxt_switches:\t([0-9]+)");
}

TEST_F(RulesTest, PauseIsNoTimeout) {
  Write("input", "do:await_file");
  // The first is stopped as by Ctrl-Z, and of the second only the worker.
  Process whole(Fuzzer(Target(), {"-timeout=3", "input"}));
  ASSERT_TRUE(whole.WaitForLog("waiting"));
  whole.SignalGroup(SIGSTOP);
  Process part(Fuzzer(Target(), {"-timeout=3", "input"}));
  ASSERT_TRUE(part.WaitForLog("waiting"));
  for (pid_t member : part.Members()) {
    if (member != part.pid()) kill(member, SIGSTOP);
  }
  // One that starts later, and is not stopped, shows that the time has passed.
  ASSERT_TRUE(Ends(Run(Target(), {"-timeout=3", "input"}), kTimeoutExit));
  for (Process* process : {&whole, &part}) {
    const int64_t looks = Sleeps(process->pid());
    process->SignalGroup(SIGCONT);
    process->WaitUntil([&] { return Sleeps(process->pid()) > looks + 3; });
  }
  Write("go", "");
  EXPECT_TRUE(Ends(whole.Wait(), 0, {"Executed input"}));
  EXPECT_TRUE(Ends(part.Wait(), 0, {"Executed input"}));
}

TEST_F(RulesTest, SlowStartAndSlowExitAreNoTimeouts) {
  EXPECT_TRUE(Ends(
      Run(Target(), {"-timeout=1", "-runs=2"}, {"AT_INIT=nap,slow_exit"}), 0));
}

TEST_F(RulesTest, CacheIsNoLeak) {
  EXPECT_TRUE(
      Ends(Run(Target("address"), {"-runs=20"}, {"EACH_RUN=cache"}), 0));
}

TEST_F(RulesTest, EngineMemoryIsNotChargedToTheTarget) {
  Words seeds;
  for (char letter : std::string("abcdefgh")) {
    seeds.emplace_back(8 << 20, letter);
  }
  Fill("corpus", seeds);
  EXPECT_TRUE(
      Ends(Run(Target(kBare), {"-runs=0", "-rss_limit_mb=40", "corpus"}), 0,
           {"corp: 8/64Mb"}));
}

// Limits are real, and exit code 0 is earned.

TEST_F(RulesTest, MemoryPeakThatHasPassedIsStillReported) {
  Fill("corpus", {"a", "do:spike", "a longer input"});
  const Ended run = Run(Target(), {"-rss_limit_mb=100", "-runs=0", "corpus"});
  EXPECT_TRUE(Ends(run, kOomExit));
  EXPECT_TRUE(Saved(run, "oom", "do:spike"));
}

TEST_F(RulesTest, LeakThatShowsOnlyAtExitFailsTheRunWithNoFalseArtifact) {
  const Ended run = Run(Target("address"), {"-runs=5"}, {"EACH_RUN=leak_once"});
  EXPECT_TRUE(Ends(run, kSanitizerExit, {"detected memory leaks"}));
  EXPECT_EQ(Artifacts(), Words{});
}

TEST_F(RulesTest, CorpusThatCannotBeWrittenFailsTheRunAndIsRescued) {
  Process fuzzer(
      Fuzzer(Target(), {"-runs=5000", "corpus"}, {"EACH_RUN=await_file"}));
  ASSERT_TRUE(fuzzer.WaitForLog("waiting"));
  Remove("corpus");
  Write("corpus", "a file in the folder's place");
  Write("go", "");
  const Ended run = fuzzer.Wait();
  EXPECT_TRUE(Ends(run, kMistakeExit, {"could not be written"}));
  const Words rescue = Matches(run.log, "of them are in '(.*)'");
  ASSERT_EQ(rescue.size(), 1u);
  EXPECT_NE(List(rescue[0]), Words{});
  EXPECT_TRUE(IsWhole(rescue[0]));
}

TEST_F(RulesTest, CrashInInitializeFailsEveryMode) {
  Fill("in", {"a"});
  for (const char* mode : {"-runs=1", "-merge=1", "-regress=1", "-fork=1"}) {
    EXPECT_TRUE(Ends(Run(Target(), {mode, "corpus", "in"}, {"AT_INIT=abort"}),
                     -SIGABRT));
  }
  EXPECT_EQ(Artifacts(), Words{});
}

// Ctrl-C or SIGTERM stops everything.

TEST_F(RulesTest, InterruptStopsEveryModeEvenIfTheTargetIsDeaf) {
  const std::vector<Words> modes = {
      {"corpus"},
      {"input"},
      {"-merge=1", "out", "corpus"},
      {"-regress=1", "corpus"},
      {"-minimize_crash=1", "input"},
      {"-cleanse_crash=1", "-exact_artifact_path=clean", "input"},
      {"-fork=2", "corpus"},
      {"-jobs=2", "-workers=2", "corpus"}};
  Write("input", "a");
  Fill("corpus", {"a"});
  MakeDir("out");
  for (size_t i = 0; i < 2 * modes.size(); ++i) {
    const Words& mode = modes[i / 2];
    SCOPED_TRACE(mode[0] + " " + std::to_string(i));
    Remove("running");
    Process fuzzer(Fuzzer(Target(), mode, {"EACH_RUN=mark,deaf_hang"}));
    ASSERT_TRUE(fuzzer.WaitUntil([&] { return Has("running"); }));
    i % 2 == 0 ? fuzzer.Signal(SIGTERM) : fuzzer.SignalGroup(SIGINT);
    EXPECT_TRUE(Ends(fuzzer.Wait(), kInterruptExit, {"run interrupted"}));
    EXPECT_EQ(fuzzer.Members(), std::vector<pid_t>{});
    EXPECT_EQ(Artifacts(), Words{});
  }
}

TEST_F(RulesTest, SigkillAtAHundredMomentsLeavesTheCorpusWhole) {
  const Words wide = {"WIDE=1"};
  const std::string target = Target(kBare);
  MakeDir("in");
  ASSERT_TRUE(Ends(Run(target, {"-runs=600", "in"}, wide), 0));
  const Words merge = {"-merge=1", "-merge_control_file=control", "out", "in"};
  MakeDir("out");
  std::mt19937 random(1);
  int killed = 0;
  for (int round = 0; killed < 100 && round < 1000; ++round) {
    const bool is_merge = killed % 2 == 1;
    const std::string folder = is_merge ? "out" : "corpus";
    if (round % 7 == 0) {  // Or there would soon be nothing left to write.
      Remove(folder);
      MakeDir(folder);
      if (is_merge) Remove("control");
    }
    const size_t before = List(folder).size();
    Process fuzzer(Fuzzer(target, is_merge ? merge : Words{folder}, wide));
    if (random() % 2 == 0) {
      fuzzer.WaitUntil([&] { return List(folder).size() > before; });
    }
    usleep(random() % 15000);
    random() % 2 == 0 ? fuzzer.Signal(SIGKILL) : fuzzer.SignalGroup(SIGKILL);
    const Ended ended = fuzzer.Wait();
    ASSERT_TRUE(ended.status == -SIGKILL || ended.status == 0) << ended;
    ASSERT_FALSE(ended.Logged("bad control file")) << ended;
    ASSERT_TRUE(fuzzer.WaitForGroup());
    ASSERT_TRUE(IsWhole(folder));
    killed += ended.status != 0;
  }
  EXPECT_EQ(killed, 100);

  EXPECT_TRUE(Ends(Run(target, {"-runs=0", "corpus"}, wide), 0));
  EXPECT_TRUE(Ends(Run(target, merge, wide), 0));
  EXPECT_TRUE(Ends(Run(target, {"-merge=1", "out", "in"}, wide), 0,
                   {"MERGE-OUTER: 0 new files"}));
  EXPECT_GT(List("out").size(), 100u);
  EXPECT_EQ(Artifacts(), Words{});
}

// Repeatable runs.

// What a target does can depend on its heap's layout, and the corpus is
// rescanned at times that the clock picks.
TEST_F(RulesTest, RescanningTheCorpusLeavesTheTargetsHeapAlone) {
  const std::string fuzzer = Build({.text = R"(
    #include <stdint.h>
    #include <stdlib.h>
    #include <unistd.h>
    void* __libc_malloc(size_t size);
    static volatile long calls, runs;
    __attribute__((no_sanitize("coverage"))) void* malloc(size_t size) {
      ++calls;
      return __libc_malloc(size);
    }
    int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
      if (++runs > 2 && calls > 0) abort();
      calls = 0;
      if (size == 5000) write(2, "reloaded\n", 9);
      return 0;
    })"});
  const Sandbox box;
  box.Fill("corpus", {"a"});
  Process process(box.Fuzzer(fuzzer, {"-use_cmp=0", "corpus"}));
  ASSERT_TRUE(process.WaitForLog("INITED"));
  box.Write("corpus/late", std::string(5000, 'x'));
  EXPECT_TRUE(process.WaitForLog("reloaded"));
  process.Signal(SIGUSR1);
  EXPECT_TRUE(Ends(process.Wait(), 0));
}

TEST_F(RulesTest, SameSeedGivesTheSameInputs) {
  for (const char* sanitizer : {"", "address"}) {
    for (const char* flag : {"-use_value_profile=0", "-schedule=paper"}) {
      const auto digests = [&](const std::string& seed) {
        const Sandbox box;
        box.Fill("corpus", {"(key)", "some ) text"});
        const Ended run =
            box.Run(Compares(sanitizer), {seed, flag, "-runs=20000", "corpus"},
                    {"PUZZLE=pointers", "DIGEST=1"});
        EXPECT_TRUE(Ends(run, 0));
        return Sha1Of(run.out);
      };
      const std::string first = digests("-seed=7");
      EXPECT_EQ(digests("-seed=7"), first) << sanitizer << flag;
      EXPECT_NE(digests("-seed=8"), first);
    }
  }
}

}  // namespace
}  // namespace cerebro::test
