#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "absl/strings/str_cat.h"
#include "engine/tree/padding.h"
#include "engine/tree/sampler.h"
#include "engine/tree/snippets.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace cerebro {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;

std::vector<std::string> BytesOf(const std::vector<Snippet>& snippets) {
  std::vector<std::string> bytes;
  bytes.reserve(snippets.size());
  for (const Snippet& it : snippets) bytes.push_back(it.bytes);
  return bytes;
}

TEST(SnippetsTest, StringsHaveTheValuesThatACompilerGivesThem) {
  EXPECT_THAT(BytesOf(FindLiterals(R"text(
      // "a comment", isn't it
      Check("one\n" /* and */ "two\x21", "th\"ree", '"');
      Check(R"x(raw )" \n)x");
      check('''a
bc''', 'single', "\d+ stays"))text")),
              ElementsAre("one\ntwo!", "th\"ree", "raw )\" \\n", "a\nbc",
                          "single", "\\d+ stays"));
}

TEST(SnippetsTest, AListOfNumbersCountsOnlyIfAllAreBytes) {
  EXPECT_THAT(
      BytesOf(FindLiterals("a[] = {0x41, 66, /* C */ 'C', 0104,\n 0x45u,};"
                           "b[] = {1, 2, 300, 4, 5}; c = [70, 71, 72, 73]")),
      ElementsAre("ABCDE", "FGHI"));
}

TEST(SnippetsTest, BlocksAreFencesParagraphsAndBraces) {
  EXPECT_THAT(BytesOf(FindBlocks("Text\n```js\nlet a\n```\nMore\n")),
              ElementsAre("let a\n"));
  EXPECT_THAT(BytesOf(FindBlocks("def f():\n  a\n\n  b\n\nf(1)\n")),
              ElementsAre("def f():\n  a\n\n  b\n", "f(1)\n"));
  EXPECT_THAT(BytesOf(FindBlocks("do_test 1 { execsql { SELECT 1 } } {1}")),
              Contains("SELECT 1"));
}

TEST(PaddingTest, FindsBothEndsAndIgnoresSmallGains) {
  const auto both = [](const Padding& it) -> size_t {
    return it.front != 3 ? 10 : it.back != 4 ? 20 : 50;
  };
  EXPECT_EQ(FindPadding({{}, 10}, both).padding, (Padding{3, 4}));
  EXPECT_TRUE(FindPadding({{}, 100}, [](const Padding&) -> size_t {
                return 105;
              }).padding.empty());
}

TEST(SamplerTest, DrawsEverythingOnce) {
  Sampler sampler({"a/x.c", "a/y.c", "b/x.c", "b/z.png", "README"});
  std::set<std::tuple<size_t, Sampler::Reading, size_t>> drawn;
  while (!sampler.is_done()) {
    sampler.Next([&](const Sampler::Draw& it) {
      EXPECT_TRUE(drawn.emplace(it.file, it.reading, it.round).second);
      return Sampler::Yield{.cost = 1, .has_more = it.round == 0};
    });
  }
  EXPECT_EQ(drawn.size(), 5u * 3 * 2);
}

TEST(SamplerTest, SoonFindsTheOneGoodFolderOfALargeTree) {
  constexpr size_t kGood = 100;
  std::vector<std::string> files;
  files.reserve(100000 + kGood);
  for (int i = 0; i < 100000; ++i)
    files.push_back(absl::StrCat(i / 500, "/", i, i % 2 ? ".c" : ".dat"));
  for (size_t i = 0; i < kGood; ++i)
    files.push_back(absl::StrCat("last/", i, ".dat"));
  Sampler sampler(files);
  size_t found = 0;
  for (int draw = 0; draw < 3000; ++draw) {
    sampler.Next([&](const Sampler::Draw& it) {
      const bool is_good =
          it.file >= 100000 && it.reading == Sampler::Reading::kWhole;
      found += is_good;
      return Sampler::Yield{.finds = is_good ? 1.0 : 0.0, .cost = 1};
    });
  }
  EXPECT_EQ(found, kGood);
}

}  // namespace
}  // namespace cerebro
