#include "engine/language/gaps.h"

#include "gtest/gtest.h"

namespace cerebro {
namespace {

TEST(FindGapsTest, ContextsFollowTheSignsAndKeywordsAroundAWord) {
  Dictionary dictionary;
  dictionary.Add(Dictionary::kKeyword, "new");
  const std::vector<Gap> gaps =
      FindGaps("a.len(b . f (new x;old y;z y;", dictionary);
  ASSERT_EQ(gaps.size(), 10u);
  EXPECT_EQ(gaps[1].begin, 2u);
  EXPECT_EQ(gaps[1].size, 3u);
  EXPECT_EQ(gaps[1].context, gaps[3].context);  // Spaces do not count.
  EXPECT_NE(gaps[1].context, gaps[2].context);
  EXPECT_NE(gaps[5].context, gaps[7].context);  // Behind a keyword, and a name.
  EXPECT_EQ(gaps[7].context, gaps[9].context);
}

}  // namespace
}  // namespace cerebro
