// Work that was left undone is said plainly.

#include <filesystem>
#include <string>

#include "gmock/gmock.h"
#include "tests/e2e/findings/fixture.h"

namespace cerebro::test {
namespace {

std::string FailsAtTheEnd() {
  return Program("", "if (size >= 100 && data[size - 1] == '!') abort();",
                 {kNoRuntime});
}

TEST_F(FindingsTest, SeedsThatATimeLimitLeftUnrunAreCounted) {
  const std::string program = Program("", R"(
    static int tally = open("tally", O_CREAT | O_WRONLY | O_APPEND, 0600);
    if (size && write(tally, ".", 1) == 1) usleep(10000);)");
  Words seeds;
  for (int i = 0; i < 300; ++i) seeds.push_back(std::to_string(i));
  Fill("corpus", seeds);
  const Ended ended = Run(program, {"-max_total_time=1", "corpus"});
  EXPECT_NEAR(LastNumber(ended.log, "loaded: ([0-9]+) seed files never ran"),
              300.0 - Read("tally").size(), 1)
      << ended;
}

TEST_F(FindingsTest, NoModeCutsAFileWithoutAWord) {
  Fill("corpus", {std::string(199, ' ') + "!"});
  MakeDir("merged");
  for (const Words& mode : {Words{"corpus/1000"},
                            {"-runs=0", "corpus"},
                            {"-runs=10", "-fork=1", "corpus"},
                            {"-merge=1", "merged", "corpus"}}) {
    EXPECT_TRUE(Ends(Run(FailsAtTheEnd(), Join({"-max_len=50"}, mode)), 0,
                     {"WARNING: cutting 1 file(s) to -max_len=50"}));
  }
  EXPECT_TRUE(
      Ends(Run(FailsAtTheEnd(), {"-max_len=50", "-regress=1", "corpus"}),
           kMistakeExit, {"FAILED cut: "}));
}

TEST_F(FindingsTest, RegressFailsAFileThatAMemoryLimitKeepsFromRunningWhole) {
  std::filesystem::resize_file(Write("corpus/large", ""), 70 << 20);
  EXPECT_TRUE(Ends(RunInShell("ulimit -v 1000000; exec \"$@\"", FailsAtTheEnd(),
                              {"-regress=1", "corpus"}),
                   kMistakeExit, {"FAILED ", "large"}));
}

TEST_F(FindingsTest, RejectingEveryInputGetsAWarning) {
  for (const char* mode : {"-fork=0", "-fork=1"}) {
    EXPECT_TRUE(Ends(Run(Program("", "return -1;"), {mode, "-runs=1000"}), 0,
                     {"rejected every input"}));
    EXPECT_THAT(Run(Target(), {mode, "-runs=1000"}).log,
                Not(HasSubstr("rejected")));
  }
  Fill("corpus", {"a", "b", "c"});
  EXPECT_TRUE(Ends(Run(Program("", "return -1;"), {"-regress=1", "corpus"}), 0,
                   {"rejected every input"}));
  EXPECT_THAT(Run(Target(), {"-regress=1", "corpus"}).log,
              Not(HasSubstr("rejected")));
}

TEST_F(FindingsTest, AStaticProgramAllocatesAndSaysThatTheLimitIsOff) {
  const std::string program = Program(
      "void Take(void* memory) { if (!memory) abort(); free(memory); }", R"(
    Take(calloc(1, 8));
    Take(aligned_alloc(64, 64));
    void* memory = nullptr;
    Take(posix_memalign(&memory, 64, 64) == 0 ? memory : nullptr);)",
      {"-O0", kNoRuntime, "-static"});
  EXPECT_TRUE(Ends(Run(program, {"-runs=100", "-malloc_limit_mb=10"}), 0,
                   {"-malloc_limit_mb cannot be enforced"}));
}

TEST_F(FindingsTest, AnEmptySeedListAndADictWithNoEqualsSignAreRefused) {
  Write("empty", "\n");
  for (const char* list :
       {"-seed_inputs=@empty", "-seed_inputs=", "-seed_inputs=,"}) {
    EXPECT_TRUE(Ends(Run(Target(), {list, "-runs=0"}), kMistakeExit,
                     {"-seed_inputs", "at least one file"}));
  }
  EXPECT_TRUE(Ends(Run(Target(), {"-dict", "empty"}), kMistakeExit,
                   {"write -dict=empty"}));
}

TEST_F(FindingsTest, ABadDictionaryLineCostsOnlyItself) {
  const std::string program =
      Program("", R"(if (memmem(data, size, "xylophone", 9)) abort();)");
  const Words flags = {"-runs=100000", "-use_cmp=0", "-use_memmem=0",
                       "-dict=words"};
  Write("words", "");
  EXPECT_TRUE(Ends(Run(program, flags), 0, {"has no entry"}));
  for (const std::string line : {R"("")", R"("<beta/>)", R"("\heading")"}) {
    Write("words", "\"alpha\"\n" + line + "\n\"xylophone\"\n");
    EXPECT_EQ(Run(program, flags).status, kCrashExit) << line;
  }
  Write("words", "\"alpha\"\n\"<beta/>\n");
  EXPECT_TRUE(Ends(Run(program, flags), 0, {"line 2", "the rest is used"}));
  Write("words", "alpha\nbeta\n");
  EXPECT_TRUE(
      Ends(Run(program, flags), kMistakeExit, {"cannot use the dictionary"}));
}

TEST_F(FindingsTest, ALeakAtExitWithDetectionOffNamesTheOption) {
  Write("input", "do:leak");
  EXPECT_TRUE(Ends(Run(Target("address"), {"-detect_leaks=0", "input"}),
                   kSanitizerExit, {"ASAN_OPTIONS=detect_leaks=0"}));
}

TEST_F(FindingsTest, DeeplyNestedJsonIsSkippedInLittleMemory) {
  Run(Target(), {"-run_dir=run", "-runs=10"});
  Write("run/stats.jsonl", std::string(8000000, '[') + "\n");
  const Ended ended = RunProcess(
      {{"prlimit", "--as=500000000", REPORTER_PATH, "run"}, {}, path()});
  EXPECT_EQ(ended.status, 0) << ended;
  EXPECT_THAT(ended.out + ended.log, HasSubstr("stats.jsonl"));
}

TEST_F(FindingsTest, ARunWhoseWatcherCannotStartSaysSo) {
  const std::string program = Program(
      "#include <errno.h>\nextern \"C\" pid_t fork() { errno = EAGAIN; return "
      "-1; }",
      "", {kNoRuntime});
  EXPECT_TRUE(Ends(Run(program, {"-runs=10"}), kMistakeExit,
                   {"Resource temporarily unavailable"}));
}

}  // namespace
}  // namespace cerebro::test
