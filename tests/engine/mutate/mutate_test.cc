#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "engine/base/characters.h"
#include "engine/mutate/edits.h"
#include "engine/mutate/mutator.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace cerebro {
namespace {

using ::testing::Contains;
using ::testing::IsSupersetOf;
using ::testing::Not;
using namespace std::string_literals;  // NOLINT(google-build-using-namespace)

uint8_t* Bytes(std::string& text) {
  return reinterpret_cast<uint8_t*>(text.data());
}

class EditTest : public ::testing::Test {
 protected:
  EditTest() { sources_.donors = &donors_; }

  // All that one operator makes of `input` in many tries.
  std::set<std::string> Results(bool (*apply)(Edit&),
                                const std::string& input) {
    std::set<std::string> results;
    for (int i = 0; i < 4000; ++i) {
      std::string buffer = input + std::string(200, '#');
      Edit edit(Bytes(buffer), input.size(), buffer.size(), Edit::kNoFocus,
                random_, sources_, shifts_);
      if (apply(edit)) results.emplace(edit.text());
    }
    return results;
  }

  Random random_{1};
  std::vector<std::string> donors_;
  EditSources sources_;
  std::vector<Shift> shifts_;
};

TEST_F(EditTest, CloneBlockInsertsACopyOfARealBlock) {
  const std::string input = "abcde";
  std::set<std::string> expected;
  for (size_t from = 0; from < 5; ++from) {
    for (size_t length = 1; from + length <= 5; ++length) {
      for (size_t to = 0; to <= 5; ++to) {
        expected.insert(std::string(input).insert(to, input, from, length));
      }
    }
  }
  EXPECT_EQ(Results(edits::CloneBlock, input), expected);
}

TEST_F(EditTest, AddToIntegerCarriesInBothByteOrders) {
  EXPECT_THAT(Results(edits::AddToInteger, "\x05\xFF"), Contains("\x06\x00"s));
  EXPECT_THAT(Results(edits::AddToInteger, "\xFF\x05"), Contains("\x00\x06"s));
}

TEST_F(EditTest, SpliceTailJoinsTwoInputs) {
  donors_ = {"123KEY456"};
  EXPECT_THAT(Results(edits::SpliceTail, "aKEYb"), Contains("aKEY456"));
}

TEST_F(EditTest, ReplaceWordSwapsWholeWords) {
  sources_.dictionary.Add(Dictionary::kUser, "TOKEN");
  EXPECT_THAT(Results(edits::ReplaceWord, "ab(cd)"),
              ::testing::UnorderedElementsAre("ab(cd)", "TOKEN(cd)",
                                              "ab(TOKEN)", "cd(cd)", "ab(ab)"));
}

TEST_F(EditTest, RenameWordChangesEachUseAndNoLongerWord) {
  sources_.dictionary.Add(Dictionary::kUser, "svg");
  const std::set<std::string> results = Results(edits::RenameWord, "<a>ab</a>");
  EXPECT_THAT(results, Contains("<svg>ab</svg>"));
  EXPECT_THAT(results, ::testing::Each(::testing::HasSubstr(">ab<")));
}

TEST_F(EditTest, SwapKeywordTakesAWordThatWasLearnedBesideIt) {
  for (int i = 0; i < 1000; ++i)
    sources_.dictionary.Add(Dictionary::kImage, "f" + std::to_string(i));
  const std::set<std::string> results = Results(edits::SwapKeyword, "f500(x)");
  EXPECT_THAT(results, IsSupersetOf({"f499(x)", "f501(x)"}));
  EXPECT_THAT(results,
              ::testing::Each(::testing::MatchesRegex("f[45]..\\(x\\)")));
}

TEST_F(EditTest, ChangeNumberTreatsDigitsAsANumber) {
  EXPECT_THAT(Results(edits::ChangeNumber, "x=99;"),
              IsSupersetOf({"x=100;", "x=-99;", "x=2147483647;", "x=0;"}));
}

TEST_F(EditTest, ErasePhraseTakesABracketedGroupWhole) {
  const std::set<std::string> results =
      Results(edits::ErasePhrase, "a+f(b,(c))+d");
  EXPECT_THAT(results, IsSupersetOf({"a++d", "a+f(b,)+d"}));
  EXPECT_THAT(results, Not(Contains("a+b,(c))+d")));
}

TEST_F(EditTest, SpliceStatementKeepsStatementsApart) {
  donors_ = {"x y;"};
  EXPECT_THAT(Results(edits::SpliceStatement, "a;b"),
              IsSupersetOf({"a;x y;b", "a;b;x y;", "b"}));
}

TEST_F(EditTest, AHintFindsItsOperandAfterItHasMoved) {
  sources_.recent_hints = {{0, 2, 3, "ab", "XYZ"}};
  EXPECT_THAT(Results(edits::ApplyRecentHint, "..ab.."),
              ::testing::ElementsAre("..XYZ.."));
}

TEST_F(EditTest, BytesThatTheTargetComparedAreEditedMoreOften) {
  sources_.seed_hints = {{700, 2, 2, "ab", "XY"}};
  std::string buffer(1000, '.');
  int on_operand = 0;
  for (int i = 0; i < 1000; ++i) {
    Edit edit(Bytes(buffer), 1000, 1000, Edit::kNoFocus, random_, sources_,
              shifts_);
    on_operand += edit.Position(999) / 2 == 350;
  }
  EXPECT_NEAR(on_operand, 250, 50);
}

TEST_F(EditTest, MutantsStayInsideTheirBufferWhateverTheSizes) {
  constexpr size_t kFence = 64;
  donors_ = {"f(a, [1, 2]); 'x' {y}\n", "\x00\x01\xFF"s,
             std::string(3000, '(')};
  sources_.dictionary.Add(Dictionary::kUser, std::string(70, 'T'));
  sources_.recent_hints = {{5, 1, 4, "(", "))))"}};
  sources_.seed_hints = sources_.recent_hints;
  // It fits few of the inputs, as a layout may that edits have outdated.
  const Layout layout = {{{{0, 1, {NumberForm::kLittleEndian, 1}}, 1, 3}}, {}};
  sources_.layout = &layout;
  sources_.layout_of_donor = [&](size_t) -> const Layout& { return layout; };
  Mutator mutator({}, random_, sources_);
  std::set<std::string> operators;
  for (int turn = 0; turn < 3000; ++turn) {
    const size_t limit = random_.Between(1, size_t{2} << random_.Below(12));
    const std::string parent =
        random_.Pick(donors_).substr(0, random_.Between(0, limit));
    const std::string fence(kFence, '\xA5');
    std::string buffer = absl::StrCat(
        fence, parent, std::string(limit - parent.size(), 0), fence);
    mutator.BeginTurn(parent, random_.Below(2 * limit));
    for (size_t i = 0, size = parent.size(); i < 10; ++i) {
      size = mutator.Mutate(Bytes(buffer) + kFence, size, limit);
      ASSERT_TRUE(size >= 1 && size <= limit) << mutator.DescribeLast();
      ASSERT_TRUE(absl::StartsWith(buffer, fence) &&
                  absl::EndsWith(buffer, fence))
          << mutator.DescribeLast();
      const std::string edits = mutator.DescribeLast();
      operators.merge(static_cast<std::set<std::string>>(absl::StrSplit(
          edits.substr(edits.find(' ') + 1), '-', absl::SkipEmpty())));
    }
  }
  EXPECT_EQ(operators.size(), Mutator::kOperatorCount);
}

TEST_F(EditTest, OnlyAsciiGivesOnlyText) {
  Mutator mutator({.only_ascii = true}, random_, sources_);
  std::string buffer(64, '\x80');
  for (size_t i = 0, size = 8; i < 2000; ++i) {
    size = mutator.Mutate(Bytes(buffer), size, buffer.size());
    ASSERT_TRUE(std::all_of(buffer.begin(), buffer.begin() + size, IsTextByte));
  }
}

TEST_F(EditTest, AnOperatorThatYieldsIsChosenMoreOften) {
  Mutator mutator({.max_stack = 1}, random_, sources_);
  std::vector<int> uses;
  for (int turn = 0; turn < 6; ++turn) {
    std::string buffer(64, '\0');
    mutator.BeginTurn(buffer, Edit::kNoFocus);
    uses.push_back(0);
    for (int i = 0; i < 10000; ++i) {
      mutator.Mutate(Bytes(buffer), 32, buffer.size());
      if (mutator.DescribeLast() != "1 SwapBlocks-") continue;
      ++uses.back();
      mutator.Reward(/*found_edge=*/true);
    }
  }
  EXPECT_GT(uses.back(), 3 * uses.front());
}

TEST(DictionaryTest, TakesTheWordsOfAMessageButNotItsConversions) {
  Dictionary dictionary;
  dictionary.AddImageString("no such %lld table");
  dictionary.AddImageString("<?xml");
  Random random(1);
  std::set<std::string> tokens;
  for (int i = 0; i < 200; ++i) tokens.insert(dictionary.Pick(random)->bytes);
  EXPECT_THAT(tokens, ::testing::UnorderedElementsAre("no", "such", "table",
                                                      "<?xml", "xml"));
}

TEST(DictionaryTest, WritesATextThatAScanFormatMatches) {
  Random random(1);
  for (const auto& [format, text] : {std::pair("size %dx%4lu", "size 11x12"),
                                     {"%1d%% %s%n", "1% w"},
                                     {"%*[a-z]=%[^]]]", "a=w]"}}) {
    Dictionary dictionary;
    dictionary.AddScanFormat(format);
    dictionary.AddScanFormat("cut short %[a");
    ASSERT_EQ(dictionary.size(Dictionary::kCode), 1U);
    EXPECT_EQ(dictionary.Pick(random)->bytes, text);
  }
}

}  // namespace
}  // namespace cerebro
