#include "engine/gtest/values/language.h"

#include <regex>

#include "engine/base/random.h"
#include "engine/gtest/values/unicode.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace cerebro::gtest {
namespace {

absl::StatusOr<Language> LanguageOf(absl::string_view text) {
  const absl::StatusOr<Pattern> pattern = ParsePattern(text);
  if (!pattern.ok()) return pattern.status();
  return Language::Of(*pattern);
}

bool Has(const Language& language, const std::string& text) {
  return language.Fit(text, 0, SIZE_MAX) == text;
}

std::string RandomPattern(Random& random, int depth) {
  constexpr const char* kAtoms[] = {
      "a", "b", "1", "[ab]", "[a-c1]", "\\d", "\\.", "[^\\Wa]", "[[:digit:]b]"};
  constexpr const char* kCounts[] = {"",  "",    "",      "*",    "+",
                                     "?", "{2}", "{1,3}", "{2,}", "*?"};
  std::string pattern;
  for (size_t count = random.Between(1, 3); count > 0; --count) {
    pattern += depth > 0 && random.OneIn(3)
                   ? "(" + RandomPattern(random, depth - 1) + "|" +
                         RandomPattern(random, depth - 1) + ")" +
                         (random.OneIn(2) ? "?" : "{1,2}")
                   : std::string(random.Pick(kAtoms)) + random.Pick(kCounts);
  }
  return pattern;
}

TEST(LanguageTest, AgreesWithTheStandardLibrary) {
  Random random(1);
  int members = 0;
  for (int i = 0; i < 200; ++i) {
    const std::string pattern = RandomPattern(random, 1);
    const std::regex matcher(pattern);
    const Language language = LanguageOf(pattern).value();
    for (int j = 0; j < 50; ++j) {
      std::string text(random.Below(6), ' ');
      for (char& c : text) c = random.Pick(absl::string_view("aab1.c\xFF"));
      const std::string fitted = language.Fit(text, 0, SIZE_MAX);
      ASSERT_TRUE(std::regex_match(fitted, matcher))
          << pattern << " " << fitted;
      if (!IsUtf8(text)) continue;
      ASSERT_EQ(fitted == text, std::regex_match(text, matcher))
          << pattern << " " << text;
      members += fitted == text;
    }
  }
  EXPECT_GT(members, 300);
}

TEST(LanguageTest, AClassHasExactlyItsCharacters) {
  const Language language = LanguageOf("[^a\\x{7FE}-\\x{1F5FF}]").value();
  for (char32_t code = 0; code <= kLastCharacter;
       code += code < 0x20000 ? 1 : 61) {
    if (!IsCharacter(code)) continue;
    ASSERT_EQ(Has(language, Utf8Of({code})),
              code != 'a' && (code < 0x7FE || code > 0x1F5FF))
        << uint32_t{code};
  }
}

TEST(LanguageTest, AnyBytesBecomeUtf8WithinTheSizes) {
  const Language language = LanguageOf("(?s).*").value();
  Random random(2);
  for (int i = 0; i < 5000; ++i) {
    std::string bytes(random.Below(12), ' ');
    for (char& byte : bytes) byte = static_cast<char>(random.Next());
    const std::string text = language.Fit(bytes, 2, 7);
    ASSERT_TRUE(IsUtf8(text) && text.size() >= 2 && text.size() <= 7);
    ASSERT_EQ(language.Fit(text, 2, 7), text);
  }
}

TEST(LanguageTest, FlagsAndAnchorsAreRead) {
  EXPECT_TRUE(Has(LanguageOf("^(?i)get$|^put$").value(), "GeT"));
  EXPECT_FALSE(Has(LanguageOf("(?i:a)b").value(), "AB"));
  EXPECT_FALSE(Has(LanguageOf(".").value(), "\n"));
  EXPECT_TRUE(
      Has(LanguageOf("(?P<x>[]-]){,}\u00E9+").value(), "]{,}\u00E9\u00E9"));
}

TEST(LanguageTest, AMistakeIsNamedWithItsPlace) {
  for (const auto& [pattern, words] :
       {std::pair("a(b", "')' is missing, at offset 3"),
        std::pair("[z-a]", "the lower first"),
        std::pair("*", "nothing to repeat"),
        std::pair("(a)\\1", "escape is not supported"),
        std::pair("(?=a)", "no look-around"), std::pair("a^", "only stand at"),
        std::pair("a{1001}", "at most 1000"),
        std::pair("((a{1000}){1000}){1000}", "too large"),
        std::pair("[ab]*a[ab]{40}", "too large")}) {
    EXPECT_THAT(std::string(LanguageOf(pattern).status().message()),
                testing::HasSubstr(words));
  }
}

}  // namespace
}  // namespace cerebro::gtest
