#include <memory>
#include <string>
#include <vector>

#include "engine/base/characters.h"
#include "engine/solve/byte_loops.h"
#include "engine/solve/colouring.h"
#include "engine/solve/compare_solver.h"
#include "engine/solve/extrapolation.h"
#include "engine/solve/indirect_operands.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace cerebro {
namespace {

using hooks::IntegerCompare;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::IsSupersetOf;
using namespace std::string_literals;  // NOLINT(google-build-using-namespace)

// `input` with each patch by itself.
std::vector<std::string> Patched(const std::string& input,
                                 const std::vector<Patch>& patches) {
  std::vector<std::string> results;
  for (const Patch& patch : patches)
    ApplyPatches({patch}, results.emplace_back(input));
  return results;
}

TEST(ColourTest, ChangesAllButTheBytesThatSteerThePath) {
  Random random(1);
  const std::string input = "aaaaKaaa0000";
  const std::string coloured =
      Colour(input, 100, random,
             [](absl::string_view text) { return text[4] == 'K'; });
  for (size_t i = 0; i < input.size(); ++i) {
    EXPECT_EQ(coloured[i] == input[i], i == 4) << i;
    EXPECT_EQ(kCharacterClasses[coloured[i]], kCharacterClasses[input[i]]) << i;
  }
}

class CompareSolverTest : public ::testing::Test {
 protected:
  void Compare(uint64_t value, uint64_t other, uint8_t width,
               IntegerCompare::Kind kind = IntegerCompare::kConstant) {
    *log_->integers.Append() = {value, other, next_site_++, 0, 0, width, kind};
  }

  std::vector<std::string> Attempts(const std::string& original,
                                    const std::string& coloured) {
    std::vector<std::string> inputs;
    for (const auto& attempt :
         solver_.Solve(*log_, original, coloured).attempts) {
      ApplyPatches(
          attempt.patches,
          inputs.emplace_back(attempt.on_coloured_input ? coloured : original));
    }
    return inputs;
  }

  Random random_{1};
  EditSources sources_;
  CompareSolver solver_{
      {[](uintptr_t address) { return address == 1; }}, random_, sources_};
  std::unique_ptr<hooks::CompareLog> log_ =
      std::make_unique<hooks::CompareLog>();
  uint32_t next_site_ = 0;
};

TEST_F(CompareSolverTest, WritesAConstantInTheByteOrderItWasReadIn) {
  Compare(0x64636261, 0x34333231, 4);  // "abcd", little-endian.
  Compare(0x6667, 0x5859, 8);          // "fg", big-endian and widened.
  EXPECT_THAT(Attempts("........", "abcdefgh"),
              IsSupersetOf({"1234....", "2234....", ".....XY.", "1234.XY."}));
}

TEST_F(CompareSolverTest, NarrowsASignExtendedValue) {
  Compare(0xFFFFFFF0, 0xFFFFFF80, 4);
  EXPECT_THAT(Attempts("..", "a\xF0"), Contains(".\x80"));
}

TEST_F(CompareSolverTest, RewritesDecimalText) {
  Compare(42, -31337, 8);
  EXPECT_THAT(Attempts("n=11,m=111", "n=42,m=425"), Contains("n=-31337,m=111"));
}

TEST_F(CompareSolverTest, PutsAChecksumIntoTheInputThatItWasComputedOver) {
  Compare(0x6463, 0x5A59, 2, IntegerCompare::kVariables);
  EXPECT_THAT(Attempts("....", "abcd"), Contains("abYZ"));
}

TEST_F(CompareSolverTest, TriesEveryKeyOfATableThatAValueIsLookedUpIn) {
  std::vector<std::string> keys;
  for (uint8_t letter = 0; letter < 80; ++letter) {
    keys.push_back({'K', 'E', 'Y', static_cast<char>('!' + letter)});
    *log_->integers.Append() = {0x61626364, 0x4B455921U + letter,      0, 0, 0,
                                4,          IntegerCompare::kVariables};
  }
  EXPECT_THAT(Attempts("....", "abcd"), IsSupersetOf(keys));
  EXPECT_THAT(sources_.dictionary.Pick(random_)->bytes,
              ::testing::AnyOf(::testing::StartsWith("KEY"),
                               ::testing::EndsWith("YEK")));
}

TEST_F(CompareSolverTest, AByteLoopGoesOnAtItsMismatchOrBehindTheInput) {
  // The second 'l' is a repeat, which the log leaves out.
  *log_->integers.Append() = {'a', 'a', 0, 0, 0, 4, IntegerCompare::kVariables};
  *log_->integers.Append() = {'l', 'l', 0, 1, 0, 4, IntegerCompare::kVariables};
  const auto next = [this](const std::string& input) {
    std::vector<Patch> patches;
    for (const ByteLoop& loop : FindByteLoops(*log_, input))
      patches.push_back(loop.next);
    return Patched(input, patches);
  };
  EXPECT_THAT(next("-all"), ElementsAre("-all?"));
  *log_->integers.Append() = {'o', 'x', 0, 3, 0, 4, IntegerCompare::kVariables};
  EXPECT_THAT(next("x allx"), ElementsAre("x allo"));
}

TEST_F(CompareSolverTest, NeverWritesAnAddress) {
  Compare(0x6867666564636261, 0x7FFD12345678, 8, IntegerCompare::kVariables);
  EXPECT_THAT(Attempts("........", "abcdefgh"), ::testing::IsEmpty());
}

TEST_F(CompareSolverTest, TriesEachCaseOfASwitch) {
  for (uint8_t value : {'X', 'Y', 'Z'}) *log_->switch_cases.Append() = value;
  *log_->integers.Append() = {'b', 0, 0, 0, 3, 4, IntegerCompare::kSwitch};
  EXPECT_THAT(Attempts("...", "abc"), IsSupersetOf({".X.", ".Y.", ".Z."}));
}

TEST_F(CompareSolverTest, ReplacesAStringByOneOfAnotherLengthAndLearnsIt) {
  *log_->strings.Append() = {{{2, 2, "bc"}, {1, 5, "MAGIC"}}, 0, 0, true};
  EXPECT_THAT(Attempts("[..]", "[bc]"),
              IsSupersetOf({"[MAGIC]"s, "[MAGIC\0]"s}));
  EXPECT_EQ(sources_.dictionary.Pick(random_)->bytes, "MAGIC");
}

TEST_F(CompareSolverTest, GrowsTheInputToASizeThatItWasComparedWith) {
  Compare(2, 5, 8);
  EXPECT_THAT(Attempts("..", "ab"), Contains("..\0\0\0"s));
}

TEST_F(CompareSolverTest, SpendsLittleOnGoalsThatKeepFailing) {
  for (int i = 0; i < 100; ++i) Compare(0x6261, 0x1000 + 4 * i, 2);
  const size_t at_first = Attempts("..", "ab").size();
  for (int i = 0; i < 100; ++i) Attempts("..", "ab");
  EXPECT_GE(at_first, 300U);
  EXPECT_LT(Attempts("..", "ab").size(), at_first / 4);
}

TEST(IndirectOperandsTest, FollowsAFieldThatHasAConstantAdded) {
  const std::string original = "-\x01\x00-"s;
  const std::string coloured = "-\x02\x30-";  // Big-endian: 0x130 more.
  EXPECT_THAT(
      Patched(
          coloured,
          IndirectOperands(original, coloured).Shifted(1000, 1304, 1305, 4)),
      ElementsAre("-\x02\x31-"));
  // The field cannot hold what that would take.
  EXPECT_THAT(
      IndirectOperands(original, coloured).Shifted(1000, 1304, 99999, 4),
      IsEmpty());
}

TEST(IndirectOperandsTest, FollowsBytesUnderAKeyThatDiffersForEach) {
  // The key is 1, 2, 3.
  EXPECT_THAT(
      Patched("-dpx",
              IndirectOperands("-aaa", "-dpx").Shifted("`cb", "er{", "ABC")),
      ElementsAre("-@@@"));
}

TEST(IndirectOperandsTest, FindsTextInCharactersOfAnotherWidth) {
  const std::string narrow = "[ab]";
  EXPECT_THAT(
      Patched(
          narrow,
          IndirectOperands(narrow, narrow).Widened("a\0b\0"s, "x\0y\0z\0"s)),
      ElementsAre("[xyz]"));
  const std::string wide = "\0a\0b"s;
  EXPECT_THAT(Patched(wide, IndirectOperands(wide, wide).Widened("ab", "c")),
              ElementsAre("\0c"s));
}

TEST(ExtrapolateTest, MovesAFieldOnAndCarriesIntoItsNeighbour) {
  const std::string after = "\0\x0C\0"s;
  EXPECT_THAT(Patched(after, Extrapolate("\0\x0A\0"s, after, 3, 9)),
              ElementsAre("\0\x12\0"s));
  EXPECT_THAT(Patched(after, Extrapolate("\0\x0A\0"s, after, 128, 9)),
              ElementsAre("\0\x0C\x01"s, "\x01\x0C\0"s));
  EXPECT_THAT(Patched(after, Extrapolate("\0\x0A\0"s, after, -2.5, 9)),
              ElementsAre("\0\x07\0"s));
}

TEST(ExtrapolateTest, MovesADecimalNumberOn) {
  EXPECT_THAT(Patched("n=12;", Extrapolate("n=9;", "n=12;", 100, 9)),
              ElementsAre("n=312;"));
}

TEST(ExtrapolateTest, RepeatsAnInsertionWithinTheSizeLimit) {
  EXPECT_THAT(Patched("<ab>", Extrapolate("<>", "<ab>", 2, 99)),
              ElementsAre("<ababab>"));
  EXPECT_THAT(Patched("<ab>", Extrapolate("<>", "<ab>", 50, 7)),
              ElementsAre("<abab>"));
}

TEST(StretchTest, RepeatsBytesWordsAndLinesWithinTheRoom) {
  const std::string input = "db one,two\nend\n";
  Random random(1);
  std::vector<Patch> patches(500);
  for (Patch& it : patches) it = Stretch(input, 600 - input.size(), random);
  const std::vector<std::string> results = Patched(input, patches);
  EXPECT_THAT(results, ::testing::Each(::testing::SizeIs(::testing::Le(600U))));
  for (const std::string& part :
       {std::string(300, 'w'), std::string("one,one,one,two"),
        std::string("two\nend\nend\nend\n"), std::string("end\nend1\nend2\n")})
    EXPECT_THAT(results, ::testing::Contains(::testing::HasSubstr(part)));
}

TEST(StretchTest, CountsUpAllNumbersSoThatCopiesMakeAChain) {
  const std::string input = "x1=x0;";
  Random random(1);
  std::vector<Patch> patches(200);
  for (Patch& it : patches) it = Stretch(input, 100, random);
  EXPECT_THAT(Patched(input, patches),
              ::testing::Contains(::testing::StartsWith("x1=x0;x2=x1;x3=x2;")));
}

TEST(PumpTest, DoublesAStretchThatRepeatsAsFarAsThereIsRoom) {
  const std::string input = "<abcabca>";
  EXPECT_THAT(Patched(input, Pump(input, 99)), ElementsAre("<abcabcabcabca>"));
  EXPECT_THAT(Patched(input, Pump(input, 13)), ElementsAre("<abcabcabca>"));
  EXPECT_THAT(Pump("abcdef", 99), IsEmpty());
}

}  // namespace
}  // namespace cerebro
