// The engine, built with ASan, UBSan and the standard library's assertions,
// works on real libraries. tools/test-sanitized builds it.

#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/support/build.h"
#include "tests/support/exit_codes.h"
#include "tests/support/process.h"
#include "tests/support/temp_dir.h"

namespace cerebro::test {
namespace {

using Words = std::vector<std::string>;

class SanitizedTest : public testing::TestWithParam<std::string> {
 protected:
  // The target may have bugs. The engine's show as its own failure, or in a
  // hook or a fuzz test as a report with its source.
  Ended Run(const std::string& program, Words words) const {
    words.insert(words.begin(), FUZZERS "/" + program);
    const Ended ended = RunProcess(
        {words,
         {"ASAN_OPTIONS=detect_leaks=0", "UBSAN_OPTIONS=print_stacktrace=1",
          "CEREBRO_FUZZ_DATA_DIR=" + dir_.Path("data")},
         dir_.path(),
         250});
    EXPECT_NE(ended.status, kEngineExit) << ended;
    EXPECT_GE(ended.status, 0) << ended;
    EXPECT_THAT(ended.log + ended.out,
                testing::Not(testing::ContainsRegex(
                    "engine itself|runtime error: |/c\\+\\+/[^\n]*Assertion|"
                    "SUMMARY: [^\n]*(cerebro::|absl::|/(engine|analyzer)/)")));
    return ended;
  }

  void ExpectDone(const Words& words) const {
    const Ended ended = Run(GetParam(), words);
    EXPECT_TRUE(ended.Logged("\nDone ")) << ended;
  }

  TempDir dir_;
};

TEST_P(SanitizedTest, EachModeWorks) {
  const std::string pixel(
      "\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1\0\0\0\1\10\0\0\0\0\x3a\x7e\x9b\x55"
      "\0\0\0\nIDATx\x9c\x63\x60\0\0\0\2\0\1\x48\xaf\xa4\x71\0\0\0\0IEND\xae"
      "\x42\x60\x82",
      67);
  dir_.Write("corpus/image", pixel);
  dir_.Write("corpus/text",
             R"({"a": [1, -2.5e3, "x\u00e9"], "b": {"c": null}} /* end */)");
  dir_.Write("words.dict", "\"true\"\n\"\\xff\\xd8\"\n");
  dir_.MakeDir("merged");
  ExpectDone({"-seed=1", "-runs=100000", "-keep_going=1", "-timeout=5",
              "-dict=words.dict", "corpus"});
  // The clock has code of its own in the search.
  ExpectDone({"-seed=2", "-max_total_time=3", "-fork=2", "-keep_going=1",
              "-timeout=5", "-run_dir=run", "corpus"});
  ExpectDone({"-seed=3", "-runs=20000", "-keep_going=1", "-timeout=5",
              "-run_dir=run", "-focus=LLVMFuzzerTestOneInput",
              "-print_coverage=1"});
  ExpectDone({"-seed=4", "-runs=10000", "-keep_going=1", "-timeout=5",
              "-use_value_profile=1", "-schedule=paper"});
  EXPECT_EQ(
      Run(GetParam(), {"-merge=1", "-timeout=5", "merged", "corpus"}).status,
      0);
  EXPECT_GT(dir_.List("merged").size(), 10u);
  for (const std::string& name : dir_.List(".", "crash-"))
    Run(GetParam(), {"-minimize_crash=1", "-runs=200", name});
}

INSTANTIATE_TEST_SUITE_P(, SanitizedTest,
                         testing::Values("images", "lexer", "json", "packets"),
                         [](const auto& info) { return info.param; });

using SanitizedFuzzTest = SanitizedTest;

TEST_F(SanitizedFuzzTest, ValuesAreMadeEditedAndShrunk) {
  const Ended ended = Run("domains", {});
  EXPECT_THAT(ended.out, testing::HasSubstr("[       OK ] Own.Composed"));
  EXPECT_THAT(ended.out, testing::HasSubstr("[  FAILED  ] Reach."));
  EXPECT_TRUE(Run("domains", {"--fuzz=Own.Composed", "-seed=1", "-runs=20000"})
                  .Logged("\nDone "));
}

}  // namespace
}  // namespace cerebro::test
