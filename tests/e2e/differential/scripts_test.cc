// The same harness and arguments under libFuzzer and Cerebro. What scripts read
// must agree: the exit code, the artifacts' names and the log lines.

#include <csignal>
#include <set>

#include "tests/e2e/fixture.h"

namespace cerebro::test {
namespace {

// The lines that OSS-Fuzz and ClusterFuzz parse. A group's text must be equal
// under both engines. Without one, it is enough that both print the line.
const char* const kParsedLines[] = {
    "^INFO: Seed: ([0-9]+)$",
    "^INFO: Loaded ([0-9]+ modules   \\([0-9]+ inline 8-bit counters\\): "
    "[0-9]+) \\[0x[0-9a-f]+, 0x[0-9a-f]+\\), $",
    "^INFO: Loaded ([0-9]+ PC tables \\([0-9]+ PCs\\): [0-9]+) "
    "\\[0x[0-9a-f]+,0x[0-9a-f]+\\), $",
    "^Dictionary: ([0-9]+) entries$",
    "^ParseDictionaryFile: error in line ([0-9]+)$",
    "^INFO: -max_len is not provided; libFuzzer will not generate inputs "
    "larger than ([0-9]+) bytes$",
    "^INFO: +([0-9]+ files found in .*)",
    "^INFO: seed corpus: (files: [0-9]+ min: [0-9]+b max: [0-9]+b total: "
    "[0-9]+b) rss: [0-9]+Mb$",
    "^#[0-9]+\tINITED (cov: [0-9]+) ft: [0-9]+ corp: [0-9]+/[0-9]+b exec/s: "
    "[0-9]+ rss: [0-9]+Mb$",
    "^#[0-9]+\tNEW    cov: [0-9]+ ft: [0-9]+ corp: [0-9]+/[0-9]+b lim: [0-9]+ "
    "exec/s: [0-9]+ rss: [0-9]+Mb L: [0-9]+/[0-9]+ MS: [0-9]+ ",
    "^#([0-9]+)\tDONE   cov: [0-9]+ ft: [0-9]+ corp: [0-9]+/[0-9]+b",
    "^Done ([0-9]+) runs in [0-9]+ second\\(s\\)$",
    "^(artifact_prefix='.*'; Test unit written to .*)",
    "^Base64: (.*)",
    "^(stat::[a-z_]+: +)[0-9]+$",
    "^==[0-9]+== ?ERROR: ([A-Za-z]+: [a-z -]*[a-z])",
    "ERROR: libFuzzer: timeout after [0-9]+ seconds$",
    "ERROR: libFuzzer: out-of-memory \\(used: [0-9]+Mb; (limit: [0-9]+Mb)\\)$",
    "ERROR: libFuzzer: out-of-memory (\\(malloc\\([0-9]+\\)\\))$",
    "^SUMMARY: (libFuzzer: .*)",
    "==[0-9]+== (libFuzzer: run interrupted; exiting)$",
    "^==[0-9]+== (INFO: libFuzzer: exiting as requested)$",
    "^Running: (.*)",
    "^Executed (.*) in [0-9]+ ms$",
    "^WARNING: unrecognized flag '(.*)'",
    "^MERGE-OUTER: ([0-9]+ files, [0-9]+ in the initial corpus)",
    "^MERGE-OUTER: ([0-9]+) new files with [0-9]+ new features added; [0-9]+ "
    "new coverage edges$",
    "^INFO: (-fork=[0-9]+): fuzzing in separate process\\(s\\)$",
    "^#[0-9]+: cov: [0-9]+ ft: [0-9]+ corp: [0-9]+ exec/s:? [0-9]+ "
    "oom/timeout/crash: [0-9]+/[0-9]+/[0-9]+ time: [0-9]+s job: [0-9]+ "
    "dft_time: 0$",
    "^=+ (Job [0-9]+ exited with exit code) "};

struct Scenario {
  std::string name;
  int status;
  Words arguments;
  Words seeds = {};  // Go into "corpus"; the last is also the file "input".
  std::string sanitizer = {};
  Words environment = {};
  int signal = 0;  // Sent once the target has made the file "running".
  // The lines compared, if not all: in some modes libFuzzer's log is mostly
  // that of its child processes.
  std::string only = {};
};

void PrintTo(const Scenario& scenario, std::ostream* stream) {
  *stream << scenario.name;
}

struct Observed {
  Ended ended;
  Words artifacts;
  Words outputs;  // The contents of the folder "out".
  std::set<std::string> lines;
};

Observed Observe(const std::string& fuzzer, const Scenario& scenario) {
  const Sandbox box;
  box.Fill("corpus", scenario.seeds);
  if (!scenario.seeds.empty()) box.Write("input", scenario.seeds.back());
  box.MakeDir("out");
  box.Write("good.dict", "# words\nk@1=\"one\"\n\n\"t\\x77o\"\n");
  box.Write("bad.dict", "# words\ntwo\n");
  box.Write("stop", "now");
  Process process(box.Fuzzer(fuzzer, scenario.arguments, scenario.environment));
  if (scenario.signal != 0) {
    process.WaitUntil([&] { return box.Has("running"); });
    // libFuzzer's handlers are not safe at every point of its own code, and
    // can hang there. So the signal comes while the target stands still.
    box.Write("hold", "");
    process.WaitUntil([&] { return box.Has("held"); });
    process.Signal(scenario.signal);
    box.Write("go", "");
  }
  Observed observed = {
      process.Wait(), box.Artifacts(), box.Contents("out"), {}};
  for (const std::string pattern : kParsedLines) {
    if (!scenario.only.empty() && Matches(pattern, scenario.only).empty()) {
      continue;
    }
    const bool has_group = !Matches(pattern, "[^\\]\\(").empty();
    for (const std::string& text : Matches(observed.ended.log, pattern)) {
      observed.lines.insert(pattern + " => " + (has_group ? text : ""));
    }
  }
  return observed;
}

using AgreementTest = testing::TestWithParam<Scenario>;

TEST_P(AgreementTest, WithLibFuzzer) {
  const Scenario& scenario = GetParam();
  const Observed theirs =
      Observe(TargetWithLibFuzzer(scenario.sanitizer), scenario);
  const Observed ours = Observe(Target(scenario.sanitizer), scenario);
  EXPECT_TRUE(Ends(theirs.ended, scenario.status));
  EXPECT_TRUE(Ends(ours.ended, scenario.status));
  EXPECT_EQ(ours.artifacts, theirs.artifacts);
  EXPECT_EQ(ours.outputs, theirs.outputs);
  for (const std::string& line : theirs.lines) {
    EXPECT_TRUE(ours.lines.contains(line)) << line << "\n" << ours.ended;
  }
  for (const std::string& line : ours.lines) {
    EXPECT_TRUE(theirs.lines.contains(line)) << line << "\n" << theirs.ended;
  }
}

Scenario Failing(const std::string& action, int status, const Words& flags = {},
                 const std::string& sanitizer = "") {
  std::string name = action + "_" + std::to_string(status);
  if (!sanitizer.empty()) name += "_" + sanitizer;
  return {name,
          status,
          Join(flags, {"-print_final_stats=1", "-runs=0", "corpus"}),
          {"a", "do:" + action},
          sanitizer};
}

Scenario Signalled(const std::string& name, int signal, int status) {
  return {.name = name,
          .status = status,
          .arguments = {"corpus"},
          .seeds = {"a"},
          .environment = {"EACH_RUN=mark,hold_on_request"},
          .signal = signal,
          .only = "exiting|written|ERROR"};
}

Scenario Mode(const std::string& name, int status, const Words& arguments,
              const Words& seeds, const std::string& only) {
  return {.name = name,
          .status = status,
          .arguments = arguments,
          .seeds = seeds,
          .environment = {"ON_BUG=abort"},
          .only = only};
}

INSTANTIATE_TEST_SUITE_P(
    Endings, AgreementTest,
    testing::Values(
        Failing("overread", kSanitizerExit, {}, "address"),
        Failing("overflow_int", kSanitizerExit, {}, "undefined"),
        Failing("uninitialized", kSanitizerExit, {}, "memory"),
        Failing("race", 66, {}, "thread"), Failing("segv", kSanitizerExit),
        Failing("recurse", kSanitizerExit), Failing("abort", kCrashExit),
        Failing("abort", 5, {"-error_exitcode=5"}), Failing("trap", kCrashExit),
        Failing("thread_abort", kCrashExit), Failing("exit", kCrashExit),
        Failing("overwrite", kCrashExit),
        Failing("leak", kCrashExit, {}, "address"),
        Failing("hang", kTimeoutExit, {"-timeout=1"}),
        Failing("announced_hang", 6, {"-timeout=1", "-timeout_exitcode=6"}),
        Failing("hog", kOomExit, {"-rss_limit_mb=100"}),
        Failing("big_malloc", kOomExit, {"-malloc_limit_mb=100"}, "address"),
        Signalled("Sigint", SIGINT, kInterruptExit),
        Signalled("Sigterm", SIGTERM, kInterruptExit),
        Signalled("Sigusr1", SIGUSR1, 0), Signalled("Sigusr2", SIGUSR2, 0),
        Scenario{"SanitizerExitCode",
                 77,
                 {"corpus"},
                 {"do:overread"},
                 "address",
                 {"ASAN_OPTIONS=exitcode=77:symbolize=0"}},
        Mode("FileSize", kCrashExit, {"corpus"}, {"do:big_file"}, "written"),
        Scenario{
            "Runs", 0, {"-runs=5000", "-print_final_stats=1", "corpus"}, {"a"}},
        Scenario{.name = "Time",
                 .status = 0,
                 .arguments = {"-max_total_time=1", "corpus"},
                 .seeds = {"a"},
                 .only = "Seed|ERROR"},
        Mode("StopFile", 0, {"-stop_file=stop", "corpus"}, {"a"},
             "Seed|ERROR")),
    testing::PrintToStringParamName());

INSTANTIATE_TEST_SUITE_P(
    Modes, AgreementTest,
    testing::Values(
        Scenario{"Seeds", 0, {"-runs=0", "corpus"}, {"", "ab", "abc", "b"}},
        Scenario{
            "LongSeed", 0, {"-runs=0", "corpus"}, {std::string(5000, 'a')}},
        Scenario{
            "Dictionary", 0, {"-dict=good.dict", "-runs=0", "corpus"}, {"a"}},
        Mode("BadDictionary", 1, {"-dict=bad.dict"}, {}, "Dictionary"),
        Mode("MissingDictionary", 1, {"-dict=none"}, {}, "Dictionary"),
        Scenario{"OddFlags",
                 0,
                 {"--", "-nope=1", "--x", "-help", "-runs=0", "corpus"},
                 {"a"}},
        Scenario{"Help", 0, {"-help=1"}},
        Mode("Quiet", 0, {"-verbosity=0", "-runs=9", "corpus"}, {"a"},
             "#|Done"),
        Mode("MissingFolder", 1, {"none"}, {}, "INITED"),
        Mode("MissingArtifactFolder", 1, {"-artifact_prefix=none/"}, {},
             "INITED"),
        Mode("FilesAndFolders", 1, {"input", "corpus"}, {"a"}, "INITED"),
        Scenario{"ArtifactPrefix",
                 kCrashExit,
                 {"-artifact_prefix=out/x-", "corpus"},
                 {"do:abort"}},
        Scenario{"ExactPath",
                 kCrashExit,
                 {"-exact_artifact_path=out/x", "corpus"},
                 {"do:abort"}},
        Scenario{"Replay", 0, {"corpus/1000", "input"}, {"a", "b"}},
        Scenario{"ReplayFailure",
                 kCrashExit,
                 {"corpus/1000", "input", "stop"},
                 {"a", "do:abort"}},
        Mode("Merge", 0, {"-merge=1", "out", "corpus"},
             {"a", "aa", "abc", "do:abort", "bbcc", "ddddd"},
             "MERGE|written|ERROR"),
        Mode("SetCoverMerge", 0, {"-set_cover_merge=1", "out", "corpus"},
             {"a", "b", "abc", "dd"}, "MERGE"),
        Mode("MinimizeHealthyInput", 1,
             {"-minimize_crash=1", "-runs=10", "input"}, {"abc"}, "written"),
        Mode("Minimize", 0,
             {"-minimize_crash=1", "-runs=20000", "-exact_artifact_path=out/x",
              "input"},
             {"BUG+"}, "ERROR: \\("),
        Mode("Cleanse", 0,
             {"-cleanse_crash=1", "-exact_artifact_path=out/x", "input"},
             {"BUGs!"}, "INITED"),
        Scenario{.name = "Fork",
                 .status = 0,
                 .arguments = {"-fork=1", "-runs=100", "corpus"},
                 .seeds = {"a"},
                 .only = "fork|dft_time"},
        Mode("Jobs", 0, {"-jobs=2", "-runs=0", "corpus"}, {"a"}, "Job|Done"),
        Mode("FailingJobs", 1, {"-jobs=2", "corpus"}, {"BUG"}, "Job|written")),
    testing::PrintToStringParamName());

// Where Cerebro departs from libFuzzer on purpose.

struct Departure {
  Scenario scenario;  // Its status is Cerebro's.
  int their_status;
};

void PrintTo(const Departure& departure, std::ostream* stream) {
  *stream << departure.scenario.name;
}

using DepartureTest = testing::TestWithParam<Departure>;

TEST_P(DepartureTest, FromLibFuzzer) {
  const auto& [scenario, their_status] = GetParam();
  EXPECT_TRUE(
      Ends(Observe(TargetWithLibFuzzer(scenario.sanitizer), scenario).ended,
           their_status));
  EXPECT_TRUE(Ends(Observe(Target(scenario.sanitizer), scenario).ended,
                   scenario.status));
}

INSTANTIATE_TEST_SUITE_P(
    Each, DepartureTest,
    testing::Values(
        Departure{Failing("raw_exit", kCrashExit), 0},
        Departure{Failing("kill", kCrashExit), -SIGKILL},
        Departure{Failing("thread_recurse", kCrashExit), -SIGSEGV},
        Departure{Failing("big_malloc", kOomExit, {"-malloc_limit_mb=100"}), 0},
        Departure{{"HalfANumber", kMistakeExit, {"-runs=1e6", "corpus"}, {"a"}},
                  0},
        Departure{{"MergeOfOneFolder", kMistakeExit, {"-merge=1", "out"}}, 0},
        Departure{{"SeedOverOneMebibyte",
                   kCrashExit,
                   {"-runs=0", "corpus"},
                   {"do:" + std::string(1 << 20, 'x') + ",abort"}},
                  0},
        Departure{{"AlarmInASleep",
                   0,
                   {"-timeout=3", "-runs=0", "corpus"},
                   {"do:nap", "do:nap,count"}},
                  kCrashExit}),
    testing::PrintToStringParamName());

}  // namespace
}  // namespace cerebro::test
