// -keep_going, -fork and the status line.

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "tests/support/campaign_fixture.h"

namespace cerebro::test {
namespace {

using FleetTest = CampaignTest;

TEST_F(FleetTest, ThreeBugsGiveThreeFindingsAndThreeFilesThatReproduce) {
  const Ended ended =
      Run({ThreeBugs(), "-keep_going=1", "-seed=1", "-runs=4000"});
  EXPECT_EQ(ended.status, 77) << ended;
  EXPECT_THAT(ended.log, HasSubstr("Findings: 3\n"));
  EXPECT_EQ(Occurrences(ended.log, "ERROR: AddressSanitizer: heap-buffer"), 1U);

  Words bugs;
  for (const std::string& name : dir_.List(".", "crash-")) {
    const Ended replay = Run({ThreeBugs(), name});
    for (const std::string bug : {"Shallow", "Overflow", "Deep"}) {
      if (replay.Logged(" in " + bug + " ")) bugs.push_back(bug);
    }
    if (replay.Logged(" in Shallow ")) {
      EXPECT_THAT(dir_.Read(name), SizeIs(2));
    }
  }
  EXPECT_THAT(dir_.List("."), SizeIs(3));
  EXPECT_THAT(bugs, UnorderedElementsAre("Shallow", "Overflow", "Deep"));
}

TEST_F(FleetTest, GoesOnPastLeakOomAndHangsWithoutRunningASeedTwice) {
  const std::string fuzzer =
      Build({.text = R"(
    #include <stdint.h>
    #include <stdio.h>
    #include <stdlib.h>
    #define NOINLINE __attribute__((noinline))
    static void* volatile kept;
    static volatile int sink;
    NOINLINE void Left(void) { for (int i = 0; i < 50; ++i) sink += i; }
    NOINLINE void Right(void) { for (int i = 0; i < 50; ++i) sink ^= i; }
    NOINLINE void Spin(void) { for (;;) { Left(); Right(); } }
    NOINLINE void Stall(void) { for (;;) { Right(); Left(); } }
    NOINLINE void Leak(void) { kept = malloc(9); kept = 0; }
    int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
      if (size == 0) return 0;
      if (data[0] == 'a') fputs("ran the harmless seed\n", stderr);
      if (data[0] == 'h') Spin();
      if (data[0] == 's') Stall();
      if (data[0] == 'l') Leak();
      if (data[0] == 'm') kept = malloc(2 << 20);
      return 0;
    })",
             .flags = {"-fsanitize=fuzzer-no-link,address"}});
  for (const std::string seed : {"a", "h1", "h2", "h3", "s1", "l1", "m1"}) {
    dir_.Write("corpus/" + seed, seed);
  }
  const Ended ended = Run({fuzzer, "corpus", "-keep_going=1", "-runs=0",
                           "-timeout=1", "-malloc_limit_mb=1", "-run_dir=run"});
  EXPECT_EQ(Occurrences(ended.log, "ran the harmless seed"), 1U);
  Words found;
  for (const FindingRecord& finding : Records<FindingRecord>()) {
    found.push_back(finding.artifact_kind + " " +
                    std::to_string(finding.count) +
                    (finding.kind == "timeout" ? finding.frames.at(0) : ""));
  }
  EXPECT_THAT(found,
              ElementsAre("timeout 3Spin", "leak 1", "oom 1", "timeout 1Stall"))
      << ended;
  EXPECT_EQ(ended.status, 70);
}

// Mutants equal their seeds, and every 50th of one seed's crashes. With equal
// energy for both seeds, there would be a crash in every cycle.
TEST_F(FleetTest, ASeedWhoseMutantsKeepCrashingLosesItsEnergy) {
  const std::string fuzzer = Build({.text = R"(
    #include <stdint.h>
    #include <stdlib.h>
    static volatile int bad_runs;
    int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
      if (size > 0 && data[0] == 'b' && ++bad_runs == 50) abort();
      return 0;
    }
    size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most,
                                   unsigned seed) {
      return size;
    })"});
  dir_.Write("corpus/1", "a");
  dir_.Write("corpus/2", "b");
  Run({fuzzer, "corpus", "-keep_going=1", "-run_dir=run", "-seed=1",
       "-runs=100000"});
  const int64_t crashes = Records<FindingRecord>().at(0).count;
  EXPECT_GT(crashes, 1);
  EXPECT_LT(crashes, 100);
}

TEST_F(FleetTest, WorkersThatCannotBeForkedStillGetPastTheShallowBug) {
  const std::string fuzzer = Build(
      {.files = {SourcePath("tests/e2e/harnesses/three_bugs.c")}, .text = R"(
    #include <pthread.h>
    #include <unistd.h>
    static void* Idle(void* unused) { for (;;) pause(); }
    __attribute__((constructor)) static void StartThread(void) {
      pthread_t thread;
      pthread_create(&thread, 0, Idle, 0);
    })"});
  Process process(
      In({fuzzer, "-keep_going=1", "-run_dir=run", "-seed=1", "-runs=100000"}));
  EXPECT_TRUE(process.WaitForLog(" in Deep "));
}

TEST_F(FleetTest, WithoutFindingsKeepGoingSucceeds) {
  const Ended ended = Run({PacketParser(), "-keep_going=1", "-runs=1000"});
  EXPECT_EQ(ended.status, 0);
  EXPECT_THAT(ended.log, HasSubstr("Done 1000 runs"));
  EXPECT_THAT(ended.log, HasSubstr("Findings: 0\n"));
}

TEST_F(FleetTest, ForkStopsAtTheFirstCrashUnlessToldToIgnoreIt) {
  const Ended stopped = Run({ThreeBugs(), "-fork=2", "-seed=1", "-runs=400"});
  EXPECT_NE(stopped.status, 0);
  EXPECT_THAT(stopped.log, HasSubstr("Test unit written to"));
  EXPECT_THAT(stopped.log, Not(HasSubstr("Done 400 runs")));

  const Ended ignored = Run(
      {ThreeBugs(), "-fork=2", "-ignore_crashes=1", "-seed=1", "-runs=400"});
  EXPECT_EQ(ignored.status, 0) << ignored;
  EXPECT_THAT(ignored.log, HasSubstr("Done 400 runs"));
}

// The first worker can only make the key, and the others can only use it.
TEST_F(FleetTest, WorkersShareSeedsWithoutACorpusFolder) {
  const std::string fuzzer = Build({.text = R"(
    #include <fcntl.h>
    #include <stdint.h>
    #include <stdlib.h>
    static int is_first;
    static volatile int sink;
    int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
      // Only the first worker runs the empty input, ahead of all others.
      static int runs;
      if (runs++ == 0) is_first = size == 0;
      if (size < 3000) return 0;
      if (!is_first) abort();
      sink = 1;
      return 0;
    }
    size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most,
                                   unsigned seed) {
      return is_first ? 3000 : size;
    })"});
  const Ended ended = Run({fuzzer, "-fork=2", "-seed=1", "-runs=100000000"});
  EXPECT_EQ(ended.status, 77) << ended;
  ASSERT_THAT(dir_.List(".", "crash-"), SizeIs(1));
  EXPECT_THAT(dir_.Read(dir_.List(".", "crash-")[0]), SizeIs(3000));
}

TEST_F(FleetTest, AKilledWorkerIsReplacedAndIsNoFinding) {
  Process process(In({PacketParser(), "-run_dir=run", "-seed=1"}));
  ASSERT_TRUE(process.WaitUntil([&] { return LastSample().seeds > 10; }));
  const int64_t edges = LastSample().edges;
  for (pid_t member : process.Members()) {
    if (member != process.pid()) kill(member, SIGKILL);
  }
  ASSERT_TRUE(process.WaitForLog("was killed; starting another"));
  process.Signal(SIGUSR1);
  const Ended ended = process.Wait();
  EXPECT_EQ(ended.status, 0) << ended;
  EXPECT_THAT(Records<FindingRecord>(), IsEmpty());
  Run({PacketParser(), "-run_dir=run", "-runs=0"});
  EXPECT_GE(LastSample().edges, edges);
}

TEST_F(FleetTest, RecordsHoldWhatOnlyTheWorkerHasSeen) {
  const std::string library =
      Build({.text = "volatile int sink;"
                     "void InLibrary(int x) { if (x == 'L') sink = 1; }",
             .flags = {"-fsanitize=fuzzer-no-link", "-shared", "-fPIC"},
             .links_engine = false,
             .name = "library.so"});
  const std::string fuzzer =
      Build({.text = R"(
    #include <dlfcn.h>
    #include <stdint.h>
    #include <stdlib.h>
    static void (*volatile call)(int);
    int LLVMFuzzerInitialize(int* argc, char*** argv) {
      call = dlsym(dlopen((*argv)[1] + 2, RTLD_NOW), "InLibrary");
      return 0;
    }
    int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
      call(size > 0 ? data[0] : 0);
      return 0;
    })",
             .flags = {"-fsanitize=fuzzer-no-link", "-rdynamic"}});
  const Ended ended =
      Run({fuzzer, "--" + library, "-run_dir=run", "-seed=1", "-runs=20000"});
  const std::vector<FunctionRecord> functions = Records<FunctionRecord>();
  ASSERT_THAT(functions, SizeIs(3)) << ended;
  EXPECT_EQ(functions[2].name, "InLibrary");
  EXPECT_EQ(functions[2].object, 1);
  EXPECT_THAT(functions[2].edges, ::testing::MatchesRegex("1+"));
  EXPECT_THAT(functions[1].calls, ElementsAre(2));  // Through the pointer.
  int64_t runs = 0;
  for (const QueueEntry& entry : Records<QueueEntry>()) runs += entry.runs;
  EXPECT_GT(runs, 19900);
}

TEST_F(FleetTest, OnlyATerminalGetsTheStatusLine) {
  for (const std::string mode : {"-fork=0", "-fork=1"}) {
    const int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK);
    ASSERT_EQ(grantpt(terminal) | unlockpt(terminal), 0);
    Command command = In({"sh", "-c", R"(exec "$@" 2>"$0")", ptsname(terminal),
                          PacketParser(), mode, "-max_total_time=1000"});
    command.environment.push_back("TERM=xterm");
    Process process(command);
    std::string screen;
    EXPECT_TRUE(process.WaitUntil([&] {
      char bytes[4096];
      screen.append(bytes, std::max<ssize_t>(0, read(terminal, bytes, 4096)));
      return screen.find(" 0 findings") != std::string::npos;
    }));
    EXPECT_THAT(screen, HasSubstr("\r\033[K\033[1m[..........] 0% "));
    close(terminal);

    const Ended piped = Run({PacketParser(), mode, "-runs=300000"});
    EXPECT_EQ(piped.log.find_first_of("\r\033"), std::string::npos);
  }
}

}  // namespace
}  // namespace cerebro::test
