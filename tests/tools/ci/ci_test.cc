// cerebro-ci, on the life of a branch in a git repository.

#include <regex>

#include "absl/strings/str_cat.h"
#include "tests/support/campaign_fixture.h"

namespace cerebro::test {
namespace {

class CiTest : public CampaignTest {
 protected:
  // The harness has one bug from the start.
  void Commit(const std::string& more) const {
    dir_.Write("src/parse.c", absl::StrCat(R"(#include <stdlib.h>
static volatile int sink;
__attribute__((noinline)) void Old(void) { abort(); }
int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  if (size < 2) return 0;
  if (data[0] == 'o') Old();
)",
                                           more, "  return 0;\n}\n"));
    Git({"add", "src"});
    Git({"commit", "-qm", "Change"});
    ASSERT_EQ(Run({"clang", "-g", "-fsanitize=fuzzer-no-link,address",
                   "src/parse.c", EngineArchive(), "-o", "fuzzer"})
                  .status,
              0);
  }

  Ended Ci(const std::string& base) const {
    return Run({CI_PATH, "--base", base, "--out", "out dir", "fuzzer",
                "-seed=1", "-runs=2000"});
  }
};

TEST_F(CiTest, OnlyANewFindingFailsAndAPullRequestLeavesTheStateAlone) {
  Git({"init", "-q", "-b", "main"});
  Commit("");
  const Ended first = Ci("");
  EXPECT_NE(first.status, 0);
  EXPECT_THAT(first.log, HasSubstr("seeds from src/parse.c"));
  const Ended second = Ci("");
  EXPECT_EQ(second.status, 0);
  EXPECT_THAT(second.log, Not(HasSubstr("seeds from src/parse.c")));
  const std::string known = dir_.Read(".cerebro-state/findings.jsonl");

  Git({"checkout", "-qb", "topic"});
  dir_.Write("src/NOTES", "No code.\n");
  Commit("");
  Ended ended = Ci("main");
  EXPECT_EQ(ended.status, 0) << ended;
  EXPECT_THAT(ended.log, HasSubstr("the change to src/NOTES cannot be placed"));

  Commit("  if (data[1] == 'n') sink = 1;\n");
  ended = Ci("main");
  EXPECT_EQ(ended.status, 0) << ended;
  EXPECT_THAT(dir_.Read("out dir/summary.md"),
              HasSubstr("| src/parse.c:7 | ran "));
  EXPECT_THAT(dir_.List("out dir"),
              IsSupersetOf({"coverage.lcov", "report.html", "results.sarif"}));

  Commit("  if (data[1] == 'n') sink = data[size];\n");
  for (int attempt = 0; attempt < 2; ++attempt) {
    EXPECT_EQ(Ci("main").status, 1);
    EXPECT_THAT(dir_.Read("out dir/summary.md"),
                HasSubstr("**New finding:** heap-buffer-overflow"));
  }
  EXPECT_THAT(dir_.List("out dir/findings"), Not(IsEmpty()));
  EXPECT_EQ(dir_.Read(".cerebro-state/findings.jsonl"), known);

  ended = Ci("absent");
  EXPECT_EQ(ended.status, 2);
  EXPECT_THAT(ended.log, HasSubstr("fetch their history"));
}

class CiJobTest : public CampaignTest {
 protected:
  CiJobTest() { Git({"init", "-q", "-b", "main"}); }

  Ended Ci(Words words) const {
    words.insert(words.begin(), CI_PATH);
    words.insert(words.end(), {"-seed=1", "-runs=1000"});
    return Run(words);
  }
};

constexpr char kBug[] = "  if (size > 0 && data[0] == 'A') abort();";

TEST_F(CiJobTest, AJobInWhichEveryInputCrashesStaysRed) {
  Compile("fuzzer", Harness("  if (sink == 0) abort();"));
  EXPECT_NE(Ci({"fuzzer"}).status, 0);
  const Ended second = Ci({"fuzzer"});
  EXPECT_NE(second.status, 0);
  EXPECT_THAT(second.log, HasSubstr("next to nothing was fuzzed"));
}

TEST_F(CiJobTest, EachFuzzerHasItsOwnState) {
  Compile("first", Harness(kBug));
  Compile("second", Harness("  if (size > 2) sink = data[2];"));
  dir_.Write("given/A", "A");
  const Ended ended = Ci({"first", "given"});
  EXPECT_NE(ended.status, 0);
  std::smatch path;
  ASSERT_TRUE(std::regex_search(ended.log, path,
                                std::regex(R"(written to (\S*crash-\w+))")));
  EXPECT_EQ(Run({"test", "-f", path[1]}).status, 0) << path[1];
  EXPECT_EQ(Ci({"second", "given"}).status, 0);
  EXPECT_EQ(Ci({"first", "given"}).status, 0);
}

TEST_F(CiJobTest, AStoredSeedIsRunWhenOnlyAGeneratorsInputChanges) {
  const std::string source = Harness("  if (size == 3) sink = data[COUNT];");
  Compile("fuzzer", source, {"-fsanitize=address", "-DCOUNT=2"});
  dir_.Write("count.txt", "2\n");
  Git({"add", "count.txt", "fuzzer.c"});
  Git({"commit", "-qm", "Base"});
  EXPECT_EQ(Ci({"fuzzer"}).status, 0);
  dir_.Write("count.txt", "3\n");
  Compile("fuzzer", source, {"-fsanitize=address", "-DCOUNT=3"});
  const Ended ended = Ci({"--base", "main", "fuzzer"});
  EXPECT_EQ(ended.status, 1);
  EXPECT_THAT(ended.log, HasSubstr("heap-buffer-overflow"));
}

TEST_F(CiJobTest, ASubmoduleThatGitCannotCompareIsNamedAndFuzzed) {
  dir_.MakeDir("vendored");
  for (const char digit : {'1', '2'}) {
    Git({"update-index", "--add", "--cacheinfo",
         "160000," + std::string(40, digit) + ",vendored"});
    Git({"commit", "-qm", "Move"});
  }
  Compile("sound", Harness(""));
  const Ended ended = Ci({"--base", "HEAD^", "sound"});
  EXPECT_EQ(ended.status, 0) << ended;
  EXPECT_THAT(ended.log, HasSubstr("vendored"));
  Compile("broken", Harness(kBug));
  EXPECT_NE(Ci({"--base", "HEAD^", "broken"}).status, 0);
}

TEST_F(CiJobTest, SarifPathsStartAtTheRepository) {
  Compile("fuzz/fuzzer", Harness(kBug));
  Command command = In({CI_PATH, "fuzzer", "-seed=1", "-runs=10000"});
  command.directory = dir_.Path("fuzz");
  EXPECT_NE(RunProcess(command).status, 0);
  EXPECT_THAT(dir_.Read("fuzz/cerebro-out/results.sarif"),
              HasSubstr("\"fuzz/fuzzer.c\""));
}

TEST_F(CiJobTest, TheWorkflowsTokenMayUploadInAPrivateRepository) {
  EXPECT_THAT(
      ReadWholeFile(SourcePath("harness-examples/ci/github-workflow.yml")),
      ::testing::AllOf(HasSubstr("actions: read"),
                       HasSubstr("security-events: write")));
}

}  // namespace
}  // namespace cerebro::test
