// Exit code 0 means that the work was done, and a failure is called what it is.

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

#include <array>
#include <csignal>
#include <filesystem>
#include <memory>

#include "absl/strings/str_cat.h"
#include "tests/e2e/findings/fixture.h"

namespace cerebro::test {
namespace {

using ExitCodeTest = FindingsTest;

constexpr char kHangs[] = "while (size == 1 && data[0] == 'H') usleep(1000);";

TEST_F(ExitCodeTest, AHangAtTheTimeLimitFailsTheRunInEachMode) {
  const Words modes = {"-fork=0", "-keep_going=1", "-fork=2"};
  std::array<Sandbox, 3> boxes;
  std::vector<std::unique_ptr<Process>> runs;
  for (size_t i = 0; i < modes.size(); ++i) {
    boxes[i].Fill("corpus", {"H"});
    runs.push_back(std::make_unique<Process>(boxes[i].Fuzzer(
        Program("", kHangs), {modes[i], "-max_total_time=1", "corpus"})));
  }
  for (size_t i = 0; i < modes.size(); ++i) {
    const Ended ended = runs[i]->Wait();
    EXPECT_TRUE(Ends(ended, kTimeoutExit, {"the time for fuzzing is up"}))
        << modes[i];
    EXPECT_TRUE(boxes[i].Saved(ended, "timeout", "H"));
  }
}

TEST_F(ExitCodeTest, ASlowInputAtTheTimeLimitIsWaitedFor) {
  Fill("corpus", {"S"});
  EXPECT_TRUE(Ends(Run(Program("", "if (size == 1) sleep(3), puts(\"done\");"),
                       {"-max_total_time=1", "corpus"}),
                   0));
  EXPECT_THAT(Artifacts(), IsEmpty());
}

TEST_F(ExitCodeTest, TheTimeLimitEndsARunWhoseInputHasStoppedItsWorker) {
  const std::string program =
      Program("#include <signal.h>",
              "if (size == 1 && data[0] == 'Z') raise(SIGSTOP);");
  Fill("corpus", {"Z"});
  const Ended ended =
      Run(program, {"-max_total_time=1", "-timeout=1", "corpus"});
  EXPECT_TRUE(Ends(ended, kTimeoutExit));
  EXPECT_TRUE(Saved(ended, "timeout", "Z"));
  EXPECT_TRUE(Ends(Run(program, {"-fork=2", "-ignore_timeouts=0",
                                 "-max_total_time=1", "-timeout=1", "corpus"}),
                   kTimeoutExit));
}

constexpr char kThread[] = R"(
  #include <sys/syscall.h>
  #include <thread>
  int started = (std::thread([] { for (;;) pause(); }).detach(), 1);)";
constexpr char kRawExit[] = "if (size == 1 && data[0] == 'X') _exit(0);";
constexpr char kOwnMain[] = R"(
  extern "C" int LLVMFuzzerTestOneInput(const uint8_t*, size_t);
  extern "C" int LLVMFuzzerRunDriver(int*, char***, int (*)(const uint8_t*, size_t));
  int main(int argc, char** argv) { return LLVMFuzzerRunDriver(&argc, &argv, LLVMFuzzerTestOneInput); })";

// With a thread from a constructor, from a library's, and before
// LLVMFuzzerRunDriver.
Words ThreadedPrograms(const std::string& body) {
  const std::string library =
      Build({.compiler = "clang++-19",
             .text = std::string("#include <unistd.h>\n") + kThread,
             .flags = {"-shared", "-fPIC"},
             .links_engine = false,
             .name = "library.so"});
  return {Program(kThread, body),
          Program("#include <sys/syscall.h>", body,
                  {"-Wl,--no-as-needed", library}),
          Program(std::string(kThread) + kOwnMain, body)};
}

TEST_F(ExitCodeTest, ARawExitFailsTheRunWhateverThreadsThereAre) {
  Fill("corpus", {"X"});
  for (const std::string& program : ThreadedPrograms(kRawExit)) {
    for (const char* flag : {"-patch_hooks=0", "-patch_hooks=1"}) {
      const Ended ended = Run(program, {flag, "-runs=0", "corpus"});
      EXPECT_TRUE(Ends(ended, kCrashExit, {"fuzz target exited"})) << flag;
      EXPECT_TRUE(Saved(ended, "crash", "X"));
    }
  }
}

TEST_F(ExitCodeTest, SoDoesASystemCallToExit) {
  Fill("corpus", {"X"});
  const Words programs =
      ThreadedPrograms("if (size == 1) syscall(SYS_exit_group, 0);");
  for (const std::string& program : {programs[0], programs[1]})
    EXPECT_TRUE(Ends(Run(program, {"-runs=0", "corpus"}), kCrashExit));
}

TEST_F(ExitCodeTest, ARawExitFailsTheRunWhereTheKernelForbidsWritableCode) {
  const std::string launcher = Build({.text = R"(
    #include <sys/prctl.h>
    #include <unistd.h>
    enum { kSetMdwe = 65, kRefuseExecGain = 1 };
    int main(int argc, char** argv) {
      return prctl(kSetMdwe, kRefuseExecGain, 0, 0, 0) || execvp(argv[1], argv + 1);
    })",
                                      .flags = {},
                                      .links_engine = false});
  if (RunProcess({{launcher, "true"}}).status != 0)
    GTEST_SKIP() << "this kernel has no PR_SET_MDWE";
  Fill("corpus", {"X"});
  Fill("healthy", {"a"});
  for (const std::string& program : ThreadedPrograms(kRawExit)) {
    const std::string script = "exec " + launcher + " \"$@\"";
    EXPECT_TRUE(Ends(RunInShell(script, program, {"-runs=0", "healthy"}), 0));
    EXPECT_TRUE(
        Ends(RunInShell(script, program, {"-runs=0", "corpus"}), kCrashExit));
  }
}

TEST_F(ExitCodeTest, AnInterruptReachesASupervisorWhoseThreadsCouldTakeIt) {
  Fill("in", {"H"});
  Process fuzzer(Fuzzer(
      ThreadedPrograms(std::string("if (size == 1) creat(\"running\", 0600);") +
                       kHangs)[1],
      {"-merge=1", "corpus", "in"}));
  ASSERT_TRUE(fuzzer.WaitUntil([&] { return Has("running"); }));
  for (const std::string& thread :
       List("/proc/" + std::to_string(fuzzer.pid()) + "/task")) {
    if (std::stoi(thread) != fuzzer.pid())
      tgkill(fuzzer.pid(), std::stoi(thread), SIGTERM);
  }
  EXPECT_TRUE(Ends(fuzzer.Wait(), kInterruptExit));
}

TEST_F(ExitCodeTest, ASidecarSavesWhatNoHandlerSees) {
  const std::string ahead =
      std::string("#include <signal.h>\n") + kThread + kOwnMain;
  const std::string program = Program(ahead, R"(
    if (size == 1 && data[0] == 'K') raise(SIGKILL);
    sigset_t all;
    sigfillset(&all);
    while (size == 1 && data[0] == 'H') sigprocmask(SIG_BLOCK, &all, nullptr);)");
  for (const auto& [seed, kind] : {std::pair("K", "crash"), {"H", "timeout"}}) {
    Fill("corpus", {seed});
    Process fuzzer(Fuzzer(program, {"-timeout=1", "corpus"}));
    EXPECT_EQ(fuzzer.Wait().status, -SIGKILL);
    ASSERT_TRUE(fuzzer.WaitForGroup());
    EXPECT_TRUE(Saved(fuzzer.Wait(), kind, seed));
  }
}

TEST_F(ExitCodeTest, AChildThatIsNotWaitedForFailsTheRunWithItsOwnInput) {
  const std::string program = Program("", R"(
    if (size == 1 && data[0] == 'C' && fork() == 0) {
      usleep(20000);
      _exit(data[size]);
    })",
                                      {kAsan});
  Fill("corpus", {"C", "later", "and later"});
  const Ended ended = Run(program, {"-runs=0", "corpus"});
  EXPECT_TRUE(Ends(ended, kCrashExit, {"heap-buffer-overflow", "had forked"}));
  EXPECT_TRUE(Saved(ended, "crash", "C"));
}

TEST_F(ExitCodeTest, ARaceThatTsanGoesOnAfterGetsNoAdviceAboutLeaks) {
  Fill("corpus", {"do:race"});
  const Ended ended = Run(Target("thread"), {"-runs=0", "corpus"}, Defaults());
  EXPECT_TRUE(Ends(ended, 66, {"Done 2 runs", "halt_on_error=1"}));
  EXPECT_TRUE(Saved(ended, "crash", "do:race"));
  EXPECT_THAT(Matches(ended.log, "detect_leaks|to blame|not fail"), IsEmpty());
}

TEST_F(ExitCodeTest, TheMemoryLimitHoldsWithoutProc) {
  const std::string script =
      R"(exec unshare --mount sh -c 'mount -t tmpfs none /proc && exec "$@"' sh "$@")";
  if (RunInShell(script, "true", {}).status != 0)
    GTEST_SKIP() << "it takes root to make a mount namespace";
  for (const char* body :
       {"block = (char*)memset(malloc(100000), 1, 100000), usleep(100);",
        "for (int i = 0; i < 200; ++i) block = (char*)memset(malloc(1 << 20), "
        "1, 1 << 20);\n"
        "for (;;) pause();"}) {
    EXPECT_TRUE(Ends(RunInShell(script, Program("", body),
                                {"-runs=5000", "-rss_limit_mb=100"}),
                     kOomExit));
  }
}

TEST_F(ExitCodeTest, SigtermEndsARunWhoseLogNobodyReads) {
  const std::string program =
      Program("", R"(fprintf(stderr, "%999s\n", "a line");)");
  for (const char* mode : {"-keep_going=0", "-keep_going=1"}) {
    Remove("pipe");
    ASSERT_EQ(mkfifo(Path("pipe").c_str(), 0600), 0);
    const int pipe = open(Path("pipe").c_str(), O_RDWR | O_CLOEXEC);
    Command command = Fuzzer(program, {mode});
    command.arguments =
        Join({"sh", "-c", "exec \"$@\" 2>pipe", "sh"}, command.arguments);
    Process fuzzer(command);
    ASSERT_TRUE(fuzzer.WaitUntil([pipe] {
      pollfd writable = {pipe, POLLOUT, 0};
      return poll(&writable, 1, 0) == 0;
    }));
    fuzzer.Signal(SIGTERM);
    EXPECT_EQ(fuzzer.Wait().status, kInterruptExit) << mode;
    close(pipe);
  }
}

TEST_F(ExitCodeTest, AHarnessThatAlwaysCrashesIsNotSaidToRejectItsInputs) {
  const std::string program = Program("", "if (sink == 0) abort();");
  const Words flags = {"-fail_on=new", "-run_dir=run", "-runs=10"};
  for (const Ended& ended : {Run(program, flags), Run(program, flags)}) {
    EXPECT_THAT(ended.log, HasSubstr("deadly signal"));
    EXPECT_THAT(ended.log, Not(HasSubstr("returning -1")));
  }
}

TEST_F(ExitCodeTest, AMutatorThatCrashesIsGivenWithItsSeed) {
  const std::string program = Program(R"(
    extern "C" size_t LLVMFuzzerCustomMutator(uint8_t*, size_t, size_t, unsigned seed) {
      printf("%u", seed), fflush(stdout);
      abort();
    })",
                                      "");
  for (const char* mode : {"-fork=0", "-fork=1"}) {
    const Ended ended = Run(program, {mode});
    EXPECT_TRUE(Ends(ended, kCrashExit, {"with the seed " + ended.out + "."}));
  }
}

TEST_F(ExitCodeTest, AMergeKeepsTheSourceProfileFromBeforeACrash) {
  const std::string program = Program(R"(
    extern "C" NOINLINE void Before() { sink = 1; }
    extern "C" NOINLINE void After() { sink = 2; })",
                                      "if (size == 1) Before();\nif (size == "
                                      "2) abort();\nif (size == 3) After();",
                                      {"-fprofile-instr-generate"});
  Fill("in", {"a", "bb", "ccc"});
  for (const std::string pattern : {"", "%1m"}) {
    const std::string folder =
        MakeDir("profiles" + std::to_string(pattern.size()));
    Run(program, {"-merge=1", "corpus", "in"},
        {absl::StrCat("LLVM_PROFILE_FILE=", folder, "/", pattern, ".profraw")});
    ASSERT_EQ(
        RunProcess({{"llvm-profdata-19", "merge",
                     folder + "/" + List(folder).at(0), "-o", Path("profile")}})
            .status,
        0);
    for (const std::string function : {"Before", "After"}) {
      const Ended shown =
          RunProcess({{"llvm-profdata-19", "show", "--function=" + function,
                       Path("profile")}});
      EXPECT_GT(LastNumber(shown.out, "Function count: ([0-9]+)"), 0)
          << function << pattern;
    }
    Remove("corpus");
    MakeDir("corpus");
  }
}

// The engine calls this between runs, and the target does not.
std::string WithBrokenClock(const std::string& failure) {
  return Program(R"(
    #include <pthread.h>
    #include <signal.h>
    #include <sys/syscall.h>
    #include <time.h>
    int runs;
    extern "C" __attribute__((no_sanitize("coverage"))) int clock_gettime(clockid_t clock, timespec* time) {
      if (runs > 2) )" +
                     failure + R"(;
      return syscall(SYS_clock_gettime, clock, time);
    })",
                 "++runs;");
}

TEST_F(ExitCodeTest, TheEnginesCrashIsCalledThatAndIsNoFinding) {
  for (const char* failure : {"abort()", "*block = 1"}) {
    for (const char* mode : {"-fork=0", "-fork=2", "-keep_going=1"}) {
      const Sandbox box;
      const Ended ended = box.Run(WithBrokenClock(failure), {mode});
      EXPECT_TRUE(
          Ends(ended, kEngineExit, {"Cerebro: the engine itself has failed"}))
          << mode;
      EXPECT_THAT(ended.log, Not(HasSubstr("ERROR: libFuzzer")));
      EXPECT_THAT(box.Artifacts(), IsEmpty());
      EXPECT_THAT(box.List(".", "last-input-"), Not(IsEmpty()));
    }
  }
}

TEST_F(ExitCodeTest, SoIsTheWatchers) {
  const std::string program =
      Program(R"(extern "C" int sigtimedwait() { abort(); })", "");
  EXPECT_TRUE(
      Ends(Run(program, {}), kEngineExit, {"the engine itself has failed"}));
}

TEST_F(ExitCodeTest,
       AThreadOrAHandlerOfTheTargetThatFailsBetweenRunsIsAFinding) {
  for (const char* failure :
       {"{ pthread_t it; pthread_create(&it, nullptr, (void* (*)(void*))abort, "
        "nullptr); for (;;) pause(); }",
        "signal(SIGHUP, (void (*)(int))abort), raise(SIGHUP)"}) {
    const Sandbox box;
    EXPECT_TRUE(Ends(box.Run(WithBrokenClock(failure), {}), kCrashExit,
                     {"deadly signal"}));
    EXPECT_THAT(box.Artifacts(), SizeIs(1));
  }
}

TEST_F(ExitCodeTest, TheEnginesStartWritesToNoFreedMemory) {
  if (!HasProgram("valgrind")) GTEST_SKIP() << "valgrind is not installed";
  // Whether a buffer of the loader's has to grow depends on the name's length.
  std::filesystem::copy(Program("", "", {"-gdwarf-4", kNoRuntime}),
                        Path("a-fuzzer-with-a-longer-name"));
  const Ended ended = RunProcess(
      {{"valgrind", "--soname-synonyms=somalloc=nouserintercepts",
        "./a-fuzzer-with-a-longer-name", "-runs=1", "-patch_hooks=0"},
       {},
       path()});
  EXPECT_TRUE(Ends(ended, 0, {"Done "}));
  EXPECT_THAT(Matches(ended.log, "Invalid (write|free)"), IsEmpty()) << ended;
}

}  // namespace
}  // namespace cerebro::test
