// Supervised runs are as sound as plain ones.

#include <unistd.h>

#include <csignal>
#include <cstddef>
#include <cstdint>
#include <set>
#include <string>

#include "gmock/gmock.h"
#include "tests/e2e/findings/fixture.h"

namespace cerebro::test {
namespace {

// The first byte picks one of 32 functions. `fault` runs ahead of that.
std::string GccProgram(const std::string& fault) {
  return Build({.compiler = "g++",
                .text = Source(R"(
    template <int N> void Handle() { sink = N; }
    #define FOUR(n) Handle<n>, Handle<n + 1>, Handle<n + 2>, Handle<n + 3>
    #define SIXTEEN(n) FOUR(n), FOUR(n + 4), FOUR(n + 8), FOUR(n + 12)
    void (*const handlers[])() = {SIXTEEN(0), SIXTEEN(16)};)",
                               "if (size == 0) return 0;" + fault +
                                   "handlers[data[0] % 32]();"),
                .flags = {"-O0", "-fsanitize-coverage=trace-pc"}});
}

size_t FunctionsReached(const Words& corpus) {
  std::set<int> functions;
  for (const std::string& input : corpus)
    functions.insert(static_cast<uint8_t>(input[0]) % 32);
  return functions.size();
}

TEST_F(FindingsTest, GccWorkersAgreeOnWhichEdgeIsWhich) {
  Fill("corpus", {"@"});
  EXPECT_TRUE(Ends(
      Run(GccProgram("usleep(50);"), {"-fork=4", "-runs=20000", "corpus"}), 0));
  EXPECT_EQ(FunctionsReached(Contents("corpus")), 32U);
}

TEST_F(FindingsTest, GccEdgesKeepTheirNumbersAfterACrash) {
  Fill("corpus", {"@"});
  Run(GccProgram(
          R"(static int runs; if (++runs == 10 && open("crashed", O_CREAT | O_EXCL, 0600) >= 0) abort();)"),
      {"-keep_going=1", "-runs=20000", "corpus"});
  ASSERT_TRUE(Has("crashed"));
  EXPECT_EQ(FunctionsReached(Contents("corpus")), 32U);
}

TEST_F(FindingsTest, AGccMergeKeepsEveryEdgeAfterACrash) {
  Words inputs = {"!."};
  for (char c = '@'; c < '@' + 32; ++c) inputs.emplace_back(c < 'P' ? 1 : 3, c);
  Fill("inputs", inputs);
  EXPECT_TRUE(Ends(Run(GccProgram("if (data[0] == '!') abort();"),
                       {"-merge=1", "corpus", "inputs"}),
                   0));
  EXPECT_EQ(FunctionsReached(Contents("corpus")), 32U);
}

TEST_F(FindingsTest, ForkedWorkersKnowWhatGuardsWithNoPcTableHaveCovered) {
  const std::string program =
      Build({.files = {Harness("target.c"), Harness("actions.c")},
             .flags = {"-fsanitize-coverage=trace-pc-guard"}});
  Fill("corpus", {"abcdefgh", "do:abort", "do:nothing,at,all"});
  const auto functions = [&](const char* folder, const char* mode) {
    Run(program, {std::string("-run_dir=") + folder, mode, "-keep_going=1",
                  "-runs=2000", "corpus"});
    return LastNumber(Read(std::string(folder) + "/stats.jsonl"),
                      "\"functions\": ?([0-9]+)");
  };
  EXPECT_GE(functions("one", "-fork=0"), 8);
  EXPECT_GE(functions("two", "-fork=2"), 8);
}

TEST_F(FindingsTest, NoWorkerOutlivesTheFuzzerAfterDroppingItsPrivileges) {
  Process fuzzer(Fuzzer(Program("#include <sys/prctl.h>", R"(
    static int once = prctl(PR_SET_PDEATHSIG, 0) + fputs("running\n", stderr);  // As setuid() does.
    usleep(1000 + once);)"),
                        {}));
  ASSERT_TRUE(fuzzer.WaitForLog("running"));
  fuzzer.Signal(SIGKILL);
  fuzzer.Wait();
  EXPECT_TRUE(fuzzer.WaitForGroup());
}

TEST_F(FindingsTest, OrphansAreReapedAsTheFirstProcess) {
  const std::string unshare =
      "unshare --user --map-root-user --pid --fork --kill-child --mount-proc";
  if (RunInShell(unshare + " true", "", {}).status != 0)
    GTEST_SKIP() << "no PID namespaces here";
  // Waits until its grandchild, which has ended, is gone.
  const std::string program =
      Program("#include <signal.h>\n#include <sys/wait.h>", R"(
    int ends[2];
    pid_t orphan = 0;
    if (size == 0 || pipe(ends) != 0) return 0;
    if (fork() == 0) _exit((orphan = fork()) != 0 && write(ends[1], &orphan, sizeof(orphan)) < 0);
    wait(nullptr);
    if (read(ends[0], &orphan, sizeof(orphan)) > 0) while (kill(orphan, 0) == 0) usleep(1000);)");
  Fill("corpus", {"x"});
  for (const char* mode : {"-keep_going=0", "-keep_going=1"}) {
    EXPECT_TRUE(Ends(RunInShell(unshare + " \"$@\"", program,
                                {mode, "-timeout=20", "-runs=0", "corpus"}),
                     0));
  }
}

TEST_F(FindingsTest, OutputWaitsForASlowReaderWithoutPilingUp) {
  // It prints only until the reader starts, so all that is read was held.
  const std::string program = Program(
      "",
      R"(if (access("reading", F_OK) != 0) fprintf(stderr, "%3999s\n", "log");)");
  const Ended ended =
      RunInShell("\"$@\" 2>&1 | { sleep 1; touch reading; wc -c; }", program,
                 {"-run_dir=run", "-runs=50000"});
  ASSERT_EQ(ended.status, 0) << ended;
  EXPECT_LT(std::stoll(ended.out), 16 << 20);
}

TEST_F(FindingsTest, WithStderrClosedNoFileGetsTheLog) {
  Fill("inputs", {"do:talk"});
  EXPECT_EQ(RunInShell(
                "\"$@\" 2>&-", Target(),
                {"-merge=1", "-merge_control_file=control", "corpus", "inputs"})
                .status,
            0);
  EXPECT_EQ(RunInShell("\"$@\" 2>&-", Target(),
                       {"-run_dir=run", "-runs=10", "corpus"})
                .status,
            0);
  ASSERT_TRUE(Has("control") && Has("run/run.json"));
  EXPECT_EQ(RunProcess({{"grep", "-rlE", "said on stderr|INFO:|MERGE-OUTER",
                         "control", "corpus", "run"},
                        {},
                        path()})
                .out,
            "");
}

TEST_F(FindingsTest, ASeedWithAMillionFeaturesIsRecorded) {
  const std::string program =
      Program(R"(
    uint8_t counters[2000000];
    extern "C" void __sanitizer_cov_8bit_counters_init(uint8_t*, uint8_t*);
    __attribute__((constructor)) void Announce() { __sanitizer_cov_8bit_counters_init(counters, counters + sizeof(counters)); })",
              "if (size) memset(counters, 1, 1100000);", {"-fno-sanitize=all"});
  Fill("corpus", {"x"});
  EXPECT_TRUE(Ends(Run(program, {"-runs=0", "-run_dir=run", "corpus"}), 0));
  EXPECT_THAT(Contents("run/seeds"), ElementsAre("x"));
  EXPECT_EQ(LastNumber(Read("run/stats.jsonl"), "\"edges\": ?([0-9]+)"),
            1100000);
}

}  // namespace
}  // namespace cerebro::test
