// What a harness, a profile and OSS-Fuzz's scripts may rely on.

#include <filesystem>

#include "tests/e2e/fixture.h"

namespace cerebro::test {
namespace {

using InterfaceTest = FuzzerTest;

std::string Custom(const std::string& sanitizer = "") {
  return Build(
      {.files = {Harness("custom.c")}, .flags = CoverageFlags(sanitizer)});
}

TEST_F(InterfaceTest, InitializeMayEditTheArguments) {
  EXPECT_TRUE(Ends(Run(Target("memory"), {"-runs=9"}, {"ADD_FLAG=-runs=4"}), 0,
                   {"Done 4 runs"}));
  Fill("corpus", {"do:big_malloc"});
  EXPECT_TRUE(Ends(
      Run(Target(), {"-regress=1", "corpus"}, {"ADD_FLAG=-malloc_limit_mb=1"}),
      kOomExit));
}

TEST_F(InterfaceTest, PathsAreRelativeToWhereInitializeLeavesOff) {
  const Words moves = {"AT_INIT=leave_directory", "ON_BUG=abort"};
  Fill("elsewhere/in", {"a", "bb"});
  MakeDir("elsewhere/out");
  EXPECT_TRUE(Ends(Run(Target(), {"-merge=1", "out", "in"}, moves), 0));
  EXPECT_EQ(Contents("elsewhere/out"), (Words{"a", "bb"}));
  EXPECT_TRUE(Saved(Run(Target(), {"-runs=1000000", "out"}, moves),
                    "elsewhere/crash", "BUG"));
}

TEST_F(InterfaceTest, InitializeMayStartThreadsAndSetHandlers) {
  const Ended run = Run(Target(), {"-runs=1000000"},
                        {"AT_INIT=start_thread,own_handler", "ON_BUG=abort"});
  EXPECT_TRUE(Ends(run, kCrashExit, {"own handler"}));
  EXPECT_TRUE(Saved(run, "crash", "BUG"));
}

TEST_F(InterfaceTest, RejectedInputsStayOutOfTheCorpus) {
  EXPECT_TRUE(Ends(Run(Target(), {"-runs=50000", "corpus"}, {"REJECT=1"}), 0,
                   {"DONE   cov: 7 "}));
  for (const std::string& input : Contents("corpus")) {
    EXPECT_EQ(input.find('h'), std::string::npos);
  }
}

TEST_F(InterfaceTest, ExtraCountersAreFeaturesAndAreClearedEachRun) {
  Fill("corpus", {"1", "2", "3", "3"});
  EXPECT_TRUE(Ends(Run(Target("address"), {"-runs=0", "corpus"}, {"WIDE=1"}), 0,
                   {"INITED cov: 0 ft: 3 corp: 3/3b"}));
}

TEST_F(InterfaceTest, CustomMutatorMakesEveryInputUnderRunDriver) {
  for (const char* sanitizer : {"", "address", "memory"}) {
    const Ended run = Run(Custom(sanitizer), {"-runs=1000000", "-max_len=64"});
    EXPECT_TRUE(Ends(run, kCrashExit, {"deadly signal", "Custom-"}));
    EXPECT_TRUE(Saved(run, "crash", "OK"));
    EXPECT_EQ(Matches(run.log, "^initialized").size(), 1u);
  }
}

TEST_F(InterfaceTest, RunDriverExitsRatherThanReturns) {
  EXPECT_TRUE(Ends(Run(Custom(), {"-runs=20"}, {"MUTATOR=decline"}), 0,
                   {"lim: 4096", "Done 20 runs"}));
}

TEST_F(InterfaceTest, CustomCrossOverIsUsedUnlessTurnedOff) {
  EXPECT_TRUE(Saved(Run(Custom(), {"-runs=100"}, {"CROSSED=1"}), "crash",
                    "\x01\x02 made"));
  EXPECT_TRUE(
      Ends(Run(Custom(), {"-runs=100", "-cross_over=0"}, {"CROSSED=1"}), 0));
}

TEST_F(InterfaceTest, CustomCrossOverAloneJoinsTheBuiltInEdits) {
  const std::string fuzzer = Build({.text = R"(
    #include <stdlib.h>
    static int crossings;
    size_t LLVMFuzzerCustomCrossOver(const char* a, size_t a_size,
                                     const char* b, size_t b_size, char* out,
                                     size_t limit, unsigned seed) {
      ++crossings;
      out[0] = 0;
      return 1;
    }
    int LLVMFuzzerTestOneInput(const char* data, size_t size) {
      if (crossings > 10 && size > 2) abort();
      return 0;
    })"});
  EXPECT_TRUE(Ends(Run(fuzzer, {"-runs=100000"}), kCrashExit));
}

TEST_F(InterfaceTest, MinimizeKeepsTheFormatOfACustomMutator) {
  std::string input = "OK and more";
  uint8_t sum = '\n';
  for (char c : input) sum = sum * 31 + c;
  Write("input", input + static_cast<char>(sum));
  EXPECT_TRUE(Ends(Run(Custom(), {"-minimize_crash=1", "-runs=2000",
                                  "-exact_artifact_path=small", "input"}),
                   0));
  EXPECT_EQ(Read("small").size(), 3u);
  EXPECT_EQ(List(".", "other-bug-"), Words{});
}

TEST_F(InterfaceTest, FaultOfTheCustomMutatorIsNotBlamedOnTheTarget) {
  const Ended crash = Run(Custom(), {}, {"MUTATOR=crash"});
  EXPECT_TRUE(Ends(crash, kCrashExit, {"the custom mutator failed"}));
  EXPECT_TRUE(Saved(crash, "mutator-input", "\n"));
  EXPECT_TRUE(Ends(Run(Custom(), {"-timeout=1"}, {"MUTATOR=hang"}),
                   kTimeoutExit, {"the custom mutator failed"}));
  EXPECT_TRUE(Ends(Run(Custom(), {}, {"MUTATOR=oversize"}), kMistakeExit,
                   {"must keep to its size limit"}));
  EXPECT_EQ(Artifacts(), Words{});
}

// ClusterFuzz names a bug after the top frames that it does not know to skip.
TEST_F(InterfaceTest, EveryEngineFrameOnAStackStartsWithFuzzer) {
  const struct {
    std::string action, sanitizer;
  } cases[] = {{"abort", ""},
               {"exit", ""},
               {"overwrite", ""},
               {"hang", ""},
               {"big_malloc", ""},
               {"bad_compare", ""},
               {"overread", "address"},
               {"leak", "address"},
               {"big_malloc", "address"}};
  for (const auto& [action, sanitizer] : cases) {
    Fill("corpus", {"do:" + action});
    const Ended run =
        Run(Target(sanitizer),
            {"-timeout=" + std::to_string(action == "hang" ? 1 : 0),
             "-malloc_limit_mb=100", "-use_value_profile=1", "corpus"},
            {"SYMBOLIZE=1"});
    const Words frames = Matches(run.log, "^ +#[0-9]+ 0x[0-9a-f]+ +(.*)");
    EXPECT_NE(frames, Words{}) << run;
    for (const std::string& frame : frames) {
      EXPECT_NE(Matches(frame,
                        "^in (fuzzer::|_|act_|Act |LLVMFuzzerTestOneInput |"
                        "(malloc|free|memcmp|raise|abort|exit) )|libc\\.so"),
                Words{})
          << action << ": " << frame;
    }
  }
}

class ProfileTest : public FuzzerTest {
 protected:
  static std::string ProfileOf(const Words& names, int version = 1) {
    std::string text = R"({"format": "cerebro-profile", "version": )" +
                       std::to_string(version) + R"(, "functions": [)";
    for (const std::string& name : names) {
      text += R"({"name": ")" + name;
      text += R"(", "linkage_name": ")" + name;
      text += R"(", "file": "target.c", "cyclomatic": 2, "halstead_bugs": 1},)";
    }
    text.back() = ']';
    return text + "}";
  }

  Ended RunWith(const std::string& profile) {
    Write("profile.json", profile);
    return Run(Target(), {"-profile=profile.json", "-runs=1000"});
  }

  const Words functions_ = {"letter_a", "letter_b", "letter_c",
                            "letter_d", "letter_e", "letter_f",
                            "letter_g", "letter_h", "IsBug"};
};

TEST_F(ProfileTest, IsTakenFromTheFlagOrFromBesideTheFuzzer) {
  const Ended run = RunWith(ProfileOf(functions_));
  EXPECT_TRUE(Ends(run, 0, {"from a profile", "'profile.json' matches 9 of "}));
  EXPECT_FALSE(run.Logged("WARNING")) << run;

  std::filesystem::copy(Target(), Path("copy"));
  EXPECT_TRUE(Ends(Run(Path("copy"), {"-runs=0"}), 0, {"the machine code"}));
  Write("copy.cerebro.json", ProfileOf(functions_));
  EXPECT_TRUE(Ends(Run(Path("copy"), {"-runs=0"}), 0,
                   {"copy.cerebro.json' matches 9 of "}));
}

TEST_F(ProfileTest, StaleOneIsUsedWithAWarning) {
  EXPECT_TRUE(Ends(RunWith(ProfileOf({"other", "program"})), 0,
                   {"the profile looks stale", "Done 1000 runs"}));
}

TEST_F(ProfileTest, MissingDamagedOrLaterOneIsRefused) {
  EXPECT_TRUE(Ends(Run(Target(), {"-profile=gone.json"}), kMistakeExit,
                   {"gone.json", "cerebro-analyze"}));
  EXPECT_TRUE(Ends(RunWith(ProfileOf(functions_).substr(0, 100)), kMistakeExit,
                   {"profile.json", "line 1"}));
  EXPECT_TRUE(Ends(RunWith(ProfileOf(functions_, 2)), kMistakeExit,
                   {"profile.json", "version 2"}));
}

class OssFuzzTest : public FuzzerTest,
                    public testing::WithParamInterface<std::string> {};

TEST_P(OssFuzzTest, BuildScriptMakesAFuzzerThatPassesTheBuildCheck) {
  if (!HasProgram("clang++-19")) GTEST_SKIP() << "clang++-19 is not installed";
  const std::string project = SourcePath("harness-examples/oss-fuzz");
  const std::string flags =
      "-O1 -fno-omit-frame-pointer -gline-tables-only "
      "-DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION -fsanitize=fuzzer-no-link "
      "-fsanitize=" +
      GetParam();
  ASSERT_TRUE(
      Ends(RunProcess({{"bash", "-eu", project + "/build.sh"},
                       {"CC=clang-19", "CXX=clang++-19", "CFLAGS=" + flags,
                        "CXXFLAGS=" + flags + " -stdlib=libc++",
                        "LIB_FUZZING_ENGINE=" + EngineArchive(),
                        "OUT=" + MakeDir("out"), "WORK=" + MakeDir("work")},
                       project}),
           0));
  const std::string fuzzer = Path("out/query_fuzzer");

  const Ended check = Run(fuzzer, {"--", "-rss_limit_mb=2560", "-timeout=25",
                                   "-seed=1337", "-runs=4"});
  EXPECT_TRUE(Ends(check, 0, {"\nDone 4 runs in", "INITED"}));
  EXPECT_GE(LastNumber(check.log, "^INFO: Loaded.* counters\\): ([0-9]+)"),
            100);
  // ClusterFuzz takes this text as a sign of a merge that can resume.
  EXPECT_NE(Read(fuzzer).find("fuzz target overwrites its const input"),
            std::string::npos);

  const Ended run = Run(fuzzer, {"-dict=out/query_fuzzer.dict", "-runs=3000",
                                 "-print_final_stats=1", "corpus"});
  EXPECT_TRUE(Ends(run, 0, {"Dictionary: ", "\tNEW ", "stat::peak_rss_mb"}));
}

INSTANTIATE_TEST_SUITE_P(Each, OssFuzzTest,
                         testing::Values("address", "undefined"),
                         [](const auto& info) { return info.param; });

// The build check tells a build's sanitizer by the direct calls to each.
TEST_F(InterfaceTest, EngineMakesNoDirectCallToASanitizer) {
  const std::string relocations =
      RunProcess({{"objdump", "-r", EngineArchive()}}).out;
  EXPECT_NE(Matches(relocations, "GOTPCREL.* __msan_unpoison"), Words{});
  EXPECT_EQ(Matches(relocations, "(PLT32|PC32) +__(a|m|t|ub)san"), Words{});
}

}  // namespace
}  // namespace cerebro::test
