// cerebro-ci --fuzzers.

#include "tests/support/campaign_fixture.h"

namespace cerebro::test {
namespace {

using ::testing::ContainsRegex;

// Only a seed or a dictionary gets past it.
constexpr char kLibrary[] = R"(#include <cerebro/observe.h>
__attribute__((noinline, no_sanitize("coverage"))) int IsKey(const char* data, size_t size) {
  unsigned hash = 0;
  while (size-- > 0) hash = hash * 31 + *data++;
  return hash == 4084017891u;
}
__attribute__((noinline)) void Open(const char* data, size_t size) {
  if (IsKey(data, size)) abort();
}
)";

class ProjectTest : public CampaignTest {
 protected:
  ProjectTest() {
    Git({"init", "-q"});
    dir_.Write("library.h", kLibrary);
  }

  void Add(const std::string& name, const std::string& body) const {
    Compile(name, Harness(body, "#include \"library.h\"\n"), {"-I."});
  }

  Ended Ci(Words more = {}) const {
    more.insert(more.begin(), {CI_PATH, "--fuzzers", "out"});
    more.insert(more.end(), {"-seed=1", "-runs=20000"});
    return Run(more);
  }
};

TEST_F(ProjectTest, ABugThatTwoHarnessesMeetIsOneFinding) {
  Add("out/zipped", "  Open(data, size);");
  dir_.Write("key", "unlocked");
  ASSERT_EQ(Run({"python3", "-m", "zipfile", "-c", "out/zipped_seed_corpus.zip",
                 "key"})
                .status,
            0);
  Add("out/worded", "  Open(data, size);");
  dir_.Write("out/words.dict", "\"unlocked\"\n");
  dir_.Write("out/worded.options",
             "\xEF\xBB\xBF[libfuzzer]\r\n\r\ndict = "
             "words.dict\r\nmax_len=8\r\nlen_control=0\r\n");
  Add("out/sound", "  if (size > 2) sink = 1;");
  dir_.Write("out/README", "No fuzzer.\n");

  const Ended ended = Ci();
  EXPECT_NE(ended.status, 0);
  EXPECT_THAT(ended.log, HasSubstr("finding, by worded, zipped")) << ended;
  EXPECT_THAT(ended.log, ContainsRegex("\nsound +passed"));
  EXPECT_EQ(Occurrences(dir_.Read("cerebro-out/summary.md"), "**New finding"),
            1U);
  EXPECT_EQ(Occurrences(dir_.Read("cerebro-out/results.sarif"), "\"ruleId\""),
            1U);
  for (const char* source : {"sound.c", "worded.c", "zipped.c"})
    EXPECT_THAT(dir_.Read("cerebro-out/coverage.lcov"), HasSubstr(source));
  EXPECT_EQ(Ci().status, 0);
}

TEST_F(ProjectTest, ADifferenceIsShownAsTextAndFailsOnlyIfAsked) {
  Add("base/print", "  CerebroObserve(\"<b>old\", 6);");
  Add("out/print", "  CerebroObserve(\"<script>\", 8);");
  Add("out/added", "");
  const Ended ended = Ci({"--base-fuzzers", "base"});
  EXPECT_EQ(ended.status, 0) << ended;
  EXPECT_THAT(ended.log, HasSubstr("Difference in print"));
  EXPECT_THAT(ended.log, HasSubstr("the base has no added"));
  EXPECT_THAT(dir_.Read("cerebro-out/report.html"),
              HasSubstr("&lt;script&gt;"));
  const Ended strict = Ci({"--base-fuzzers", "base", "-fail_on_difference=1"});
  EXPECT_NE(strict.status, 0);
  EXPECT_THAT(strict.log, ContainsRegex("\nadded +passed.*\nprint +failed"));
  EXPECT_EQ(Ci({"-fail_on_difference=1"}).status, 0);
}

TEST_F(ProjectTest, MistakesAreNamed) {
  dir_.MakeDir("out");
  const auto expect_refusal = [this](const char* message) {
    const Ended ended = Ci();
    EXPECT_EQ(ended.status, 2);
    EXPECT_THAT(ended.log, HasSubstr(message));
  };
  expect_refusal("there is no fuzzer in that folder");
  Add("out/parse", "");
  dir_.Write("out/parse_seed_corpus.zip", "PK");
  expect_refusal("parse_seed_corpus.zip': it is no whole ZIP archive");
  dir_.Write("out/parse.options", "max_len\n");
  expect_refusal("parse.options': 'max_len' is no 'name = value'");
  Run({"chmod", "-x", "out/parse"});
  expect_refusal("use chmod +x");
}

}  // namespace
}  // namespace cerebro::test
