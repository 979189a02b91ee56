// cerebro-ci, on the life of a branch in a git repository.

#include "absl/strings/str_cat.h"
#include "tests/support/campaign_fixture.h"

namespace cerebro::test {
namespace {

class CiTest : public CampaignTest {
 protected:
  void Git(Words words) const {
    words.insert(words.begin(), {"git", "-c", "user.name=test", "-c",
                                 "user.email=test@example.org"});
    const Ended ended = Run(words);
    ASSERT_EQ(ended.status, 0) << ended;
  }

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
  EXPECT_THAT(ended.log, HasSubstr("no changed line is in this binary"));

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

}  // namespace
}  // namespace cerebro::test
