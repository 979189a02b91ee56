// -diff, -focus and -focus_function, in whole fuzzers.

#include <regex>

#include "absl/strings/str_replace.h"
#include "tests/support/messages_fixture.h"

namespace cerebro::test {
namespace {

using ::testing::ContainsRegex;
using ::testing::StartsWith;

// What the log says behind that line's name.
std::string VerdictOn(const Ended& ended, const std::string& name) {
  std::smatch match;
  std::regex_search(ended.log, match,
                    std::regex(absl::StrCat("\n  \\S*messages.c:", LineOf(name),
                                            " +(.*(\n     .*)?)")));
  return match[1];
}

int RunsIn(const std::string& verdict) {
  return verdict.starts_with("ran ") ? std::stoi(verdict.substr(4)) : 0;
}

class AimTest : public CampaignTest {
 protected:
  Ended Fuzz(const std::string& fuzzer, const std::string& diff,
             Words flags = {}) const {
    dir_.Write("change.diff", diff);
    flags.insert(flags.begin(),
                 {fuzzer, "-diff=change.diff", "-seed=1", "-runs=30000"});
    return Run(flags);
  }
};

// With these flags for Clang, or with none by GCC.
class BuildsTest : public AimTest,
                   public ::testing::WithParamInterface<Words> {};

TEST_P(BuildsTest, EachChangedLineGetsItsVerdict) {
  const Ended ended =
      Fuzz(GetParam().empty()
               ? Build({.compiler = "gcc",
                        .files = {MessagesPath()},
                        .flags = {"-fsanitize-coverage=trace-pc,trace-cmp"}})
               : Messages(GetParam()),
           DiffOf({"macro", "inlined", "deep", "traced", "unused", "folded",
                   "disabled", "pointer"}),
           {"-runs=200000"});
  ASSERT_EQ(ended.status, 0) << ended;
  EXPECT_THAT(ended.log,
              HasSubstr("Changed lines: 4 ran, 2 blocked, 1 out of this "
                        "harness's reach, 1 not in this binary"));
  for (const char* name : {"macro", "inlined", "folded", "pointer"})
    EXPECT_GT(RunsIn(VerdictOn(ended, name)), 100) << name << ended;
  EXPECT_THAT(VerdictOn(ended, "macro"),
              HasSubstr(absl::StrCat("used, at messages.c:", LineOf("use"))));
  EXPECT_THAT(VerdictOn(ended, "deep"),
              StartsWith(absl::StrCat("blocked at messages.c:",
                                      LineOf("signature"), ": if (Hash(")));
  EXPECT_THAT(VerdictOn(ended, "deep"),
              ContainsRegex("against 0x123456789abcdef. The input affects it"));
  EXPECT_THAT(
      VerdictOn(ended, "traced"),
      ContainsRegex("level == 7.*saw 0 against 7.*harness has to change"));
  EXPECT_EQ(VerdictOn(ended, "unused"), "out of this harness's reach");
  EXPECT_THAT(VerdictOn(ended, "disabled"), StartsWith("not in this binary"));
}

INSTANTIATE_TEST_SUITE_P(
    Aim, BuildsTest,
    ::testing::Values(Words{}, Words{"-O0"},
                      Words{"-O2", "-gline-tables-only", "-fsanitize=address"},
                      Words{"-gdwarf-4", "-gz", "-fno-pie", "-no-pie"},
                      Words{"-fuse-ld=lld", "-ffunction-sections",
                            "-ffile-prefix-map=/nowhere=/x"}));

// It runs before the calls of trace-pc have been given their counters.
TEST_F(AimTest, AConstructorThatGccHasTracedKeepsItsOwnCoverage) {
  const std::string source =
      dir_.Write("early.c",
                 "volatile int sink;\n"
                 "__attribute__((constructor)) void Start(void) { sink = 1; }\n"
                 "int LLVMFuzzerTestOneInput(const char* data, long size) { "
                 "return 0; }\n");
  const Ended ended = Run({Build({.compiler = "gcc",
                                  .files = {source},
                                  .flags = {"-fsanitize-coverage=trace-pc"}}),
                           "-focus=early.c:2", "-runs=10"});
  EXPECT_THAT(ended.log, ContainsRegex("early.c:2 +ran")) << ended;
}

TEST_F(AimTest, RunsAreCountedExactlyForSeeds) {
  for (const char* input : {"Nabc", "Nabcd", "Nabcdefghijklmnopq", "x"})
    dir_.Write(absl::StrCat("corpus/", input), input);
  const Ended ended =
      Fuzz(Messages(), DiffOf({"use", "call"}), {"-runs=0", "corpus"});
  EXPECT_EQ(VerdictOn(ended, "use"), "ran 3 times") << ended;
  EXPECT_EQ(VerdictOn(ended, "call"), "ran 2 times");
}

TEST_F(AimTest, MostRunsGoWhereTheAimIsAndTheRunRepeats) {
  dir_.MakeDir("corpus");
  Run({Messages(), "-seed=1", "-runs=50000", "corpus"});
  for (const std::string& flag :
       Words{"-focus=Store", "-focus_function=Store",
             absl::StrCat("-focus=harnesses/messages.c:", LineOf("check"))}) {
    const auto verdict = [&](const char* folder) {
      dir_.Remove(folder);
      return VerdictOn(Run({Messages(), flag, "-seed=1", "-runs=40000",
                            dir_.MakeDir(folder), "corpus"}),
                       "check");
    };
    EXPECT_GT(RunsIn(verdict("new")), 40000 * 0.4) << flag;
    EXPECT_EQ(verdict("new"), verdict("new"));
  }
}

TEST_F(AimTest, ABugInTheChangeIsFoundSoonerAndItsLineHasRun) {
  const std::string fuzzer = Messages({"-DBUGGY", "-fsanitize=address", "-O0"});
  dir_.Write("corpus/store", "STORE" + std::string(200, '.'));
  for (int byte = 0; byte < 192; ++byte) {
    for (const int count : {4, 8, 16, 32})
      dir_.Write(absl::StrCat("corpus/", byte, "-", count),
                 std::string(count, static_cast<char>(byte)));
  }
  int aimed = 0;
  int plain = 0;
  // The runs depend on where the source lies. Of 200 seeds, 3 miss the bug.
  for (int seed = 1; seed <= 12; ++seed) {
    const Words flags = {absl::StrCat("-seed=", seed), "-runs=45000",
                         dir_.MakeDir(absl::StrCat(seed)), "corpus"};
    plain += Run({fuzzer, flags[0], flags[1],
                  dir_.MakeDir(absl::StrCat("plain", seed)), "corpus"})
                 .status != 0;
    const Ended ended = Fuzz(fuzzer, DiffOf({"bug"}), flags);
    aimed += ended.status != 0;
    if (ended.status != 0) {
      EXPECT_EQ(VerdictOn(ended, "bug"),
                "ran 1 time, and is in the stack of a finding")
          << ended;
    }
  }
  EXPECT_GE(aimed, 10);
  EXPECT_LE(plain, 3);
}

TEST_F(AimTest, StandardInputReachesAllWorkersAndJobs) {
  dir_.Write("change.diff", DiffOf({"call"}));
  for (const char* mode : {"-fork=2", "-keep_going=1", "-jobs=2"}) {
    const Ended ended =
        Run({"sh", "-c",
             R"(cat change.diff | "$0" -diff=- -seed=1 -runs=20000 "$1")",
             Messages(), mode});
    EXPECT_EQ(ended.status, 0) << ended;
    EXPECT_GT(RunsIn(VerdictOn(ended, "call")), 5000) << mode << ended;
  }
}

TEST_F(AimTest, WorkersThatAreStartedAfreshAimToo) {
  const std::string fuzzer = Build({.files = {MessagesPath()}, .text = R"(
    #include <pthread.h>
    #include <unistd.h>
    static void* Idle(void* none) { for (;;) pause(); }
    __attribute__((constructor)) static void Start(void) {
      pthread_t thread;
      pthread_create(&thread, NULL, Idle, NULL);
    })"});
  dir_.Write("change.diff", DiffOf({"call"}));
  const Ended ended =
      Run({"sh", "-c", R"(cat change.diff | "$0" -diff=- -seed=1 -runs=20000)",
           fuzzer});
  EXPECT_GT(RunsIn(VerdictOn(ended, "call")), 5000) << ended;
}

TEST_F(AimTest, TheChangeMayBeInALibraryThatIsLinkedOrLoaded) {
  const std::string library =
      Build({.files = {MessagesPath()},
             .flags = {"-fsanitize=fuzzer-no-link", "-shared", "-fPIC",
                       "-DLLVMFuzzerTestOneInput=Parse"},
             .links_engine = false,
             .name = "libmessages.so"});
  const std::string loads = absl::StrCat(R"(
    #include <dlfcn.h>
    static int (*parse)(const char*, unsigned long);
    int LLVMFuzzerInitialize(int* argc, char*** argv) {
      parse = dlsym(dlopen(")",
                                         library, R"(", RTLD_NOW), "Parse");
      return 0;
    }
    int LLVMFuzzerTestOneInput(const char* data, unsigned long size) { return parse(data, size); })");
  for (const Words& linked : {Words{}, Words{library}}) {
    const Ended ended =
        Fuzz(Build({.files = linked,
                    .text = loads,
                    .flags = {"-fsanitize=fuzzer-no-link", "-rdynamic"}}),
             DiffOf({"traced", "call"}));
    EXPECT_GT(RunsIn(VerdictOn(ended, "call")), 5000) << ended;
    EXPECT_THAT(VerdictOn(ended, "traced"), HasSubstr("saw 0 against 7"));
  }
}

TEST_F(AimTest, ARemovedCheckAimsAtWhatItGuarded) {
  const Ended ended =
      Fuzz(Messages(), absl::StrCat("--- a/messages.c\n+++ b/messages.c\n@@ -",
                                    LineOf("call"), " +", LineOf("call") - 1,
                                    ",0 @@\n-  if (size == 0) return;\n"));
  EXPECT_THAT(VerdictOn(ended, "call"),
              ContainsRegex("^ran .* .code was removed above it."))
      << ended;
}

TEST_F(AimTest, AChangeOfCommentsEndsAfterTheCorpus) {
  for (const char* diff :
       {"",
        "--- a/messages.c\n+++ b/messages.c\n@@ -1,0 +2 @@\n+// names a line "
        "for them.\n"}) {
    const Ended ended = Fuzz(Messages(), diff, {"-runs=-1"});
    EXPECT_EQ(ended.status, 0) << ended;
    EXPECT_THAT(
        ended.log,
        HasSubstr("the diff changes no code, so only the corpus was run"));
  }
}

TEST_F(AimTest, AChangeThatCannotBePlacedGetsOrdinaryFuzzing) {
  for (const std::string& diff :
       Words{"--- a/README\n+++ b/README\n@@ -1 +1 @@\n-a\n+b\n",
             DiffOf({"use"}, "tools/other.c"),
             "--- a/gone.h\n+++ /dev/null\n@@ -1 +0,0 @@\n-#define A\n",
             "diff --git a/t b/t\nBinary files a/t and b/t differ\n",
             DiffOf({"disabled"})}) {
    const Ended ended = Fuzz(Messages(), diff);
    EXPECT_EQ(ended.status, 0) << ended;
    EXPECT_THAT(ended.log, HasSubstr("cannot be placed in this binary"))
        << diff;
    EXPECT_THAT(ended.log, HasSubstr("Done 30000 runs"));
  }
}

TEST_F(AimTest, TheSourceNeedNotBeThereAndMayHaveMoved) {
  const std::string elsewhere =
      "-ffile-prefix-map=" + SourcePath("tests") + "=/no/such/build";
  EXPECT_GT(
      RunsIn(VerdictOn(Fuzz(Messages({elsewhere}), DiffOf({"call"})), "call")),
      5000);
  // By its text, a file is known in any folder.
  EXPECT_GT(
      RunsIn(VerdictOn(Fuzz(Messages(), DiffOf({"call"}, "src/lib/messages.c")),
                       "call")),
      5000);
}

TEST_F(AimTest, ASourceThatIsNewerThanTheBinaryGetsAWarning) {
  const std::string text = ReadWholeFile(MessagesPath());
  dir_.Write("harnesses/messages.c", text);
  ASSERT_EQ(Run({"clang", "-g", "-fsanitize=fuzzer-no-link",
                 "harnesses/messages.c", EngineArchive(), "-o", "fuzzer"})
                .status,
            0);
  const auto warns = [&](const std::string& now) {
    dir_.Write("harnesses/messages.c", now);
    Run({"touch", "-d", "tomorrow", "harnesses/messages.c"});
    return Fuzz("./fuzzer", DiffOf({"call"}), {"-runs=0"})
        .Logged("has changed since the fuzzer was built");
  };
  EXPECT_FALSE(warns(text));
  EXPECT_TRUE(warns(text + "int more;\n"));
}

TEST_F(AimTest, MistakesAreNamed) {
  dir_.Write("good.diff", DiffOf({"call"}));
  dir_.Write("other.diff",
             absl::StrReplaceAll(DiffOf({"call"}), {{"Clamp", "Limit"}}));
  dir_.Write("text", "hello\n");
  const std::pair<Words, std::string> cases[] = {
      {{Messages(), "-diff=absent"}, "-diff: cannot read 'absent'"},
      {{Messages(), "-diff=text"}, "not a unified diff"},
      {{Messages(), "-diff=other.diff"},
       absl::StrCat("does not fit this binary: line ", LineOf("call"))},
      {{Messages({"-g0"}), "-diff=good.diff"},
       "compile it with -g or -gline-tables-only"},
      {{Build({.files = {MessagesPath()},
               .flags = {"-fsanitize-coverage=trace-pc-guard"}}),
        "-diff=good.diff"},
       "without a PC table"},
      {{Messages(), "-focus=Name,Stor"}, "'Stor' names no instrumented code"},
      {{Messages(), "-focus=messages.c:1-2"}, "names no instrumented code"},
      {{Messages(), "-focus=messages.c:9-2"}, "has no range like"}};
  for (auto [words, message] : cases) {
    words.emplace_back("-runs=10");
    const Ended ended = Run(words);
    EXPECT_EQ(ended.status, 1) << ended;
    EXPECT_THAT(ended.log, HasSubstr(message));
  }
}

TEST_F(AimTest, AFunctionIsFoundInlinedOrWithoutLinesAndMayBeMissing) {
  const auto log = [&](const std::string& fuzzer, const char* flag) {
    const Ended ended = Run({fuzzer, flag, "-seed=1", "-runs=20000"});
    EXPECT_EQ(ended.status, 0) << ended;
    return ended;
  };
  EXPECT_GT(RunsIn(VerdictOn(log(Messages(), "-focus=Clamp"), "inlined")),
            5000);
  EXPECT_THAT(log(Messages({"-g0"}), "-focus_function=Name").log,
              ContainsRegex("Name  ran [0-9]{4}"));
  EXPECT_THAT(log(Messages(), "-focus_function=Nam").log,
              HasSubstr("the run goes on without it"));
}

}  // namespace
}  // namespace cerebro::test
