#include "engine/language/sentence.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace cerebro {
namespace {

using ::testing::ElementsAre;

TEST(TokenizeTest, KeepsWordsNumbersStringsAndOperatorsWhole) {
  EXPECT_THAT(Tokenize("if ($x1>=1.5e3) a.b('c d');\n", 100),
              ElementsAre("if", "(", "$x1", ">=", "1.5e3", ")", "a", ".", "b",
                          "(", "'c d'", ")", ";", "\n"));
}

TEST(TokenizeTest, EndsBeforeWhatIsCutOpenOrNoText) {
  EXPECT_THAT(Tokenize("one three", 8), ElementsAre("one"));
  EXPECT_THAT(Tokenize("one 'two", 100), ElementsAre("one"));
  EXPECT_THAT(Tokenize("one\xFFtwo", 100), ElementsAre("one"));
}

TEST(SentenceTest, SpacesOnlyWhatWouldJoinAndKnowsItsOpenBracket) {
  Sentence sentence;
  for (const absl::string_view token :
       {"do", "f", "{", "g", "(", "1", ")", "-", "-", "x"})
    sentence.Push(token, KindOf(token));
  EXPECT_EQ(sentence.text(), "do f{g(1)- -x");
  EXPECT_EQ(sentence.Closer(), "}");
  sentence.Truncate(6);
  EXPECT_EQ(sentence.text(), "do f{g(1");
  EXPECT_EQ(sentence.Closer(), ")");
}

}  // namespace
}  // namespace cerebro
