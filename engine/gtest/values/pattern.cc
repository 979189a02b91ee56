#include "engine/gtest/values/pattern.h"

#include <algorithm>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "engine/gtest/values/unicode.h"

namespace cerebro::gtest {
namespace {

constexpr int kMaxDepth = 100;
constexpr int kMaxCount = 1000;

using Ranges = std::vector<std::pair<char32_t, char32_t>>;

// Each pair of characters is a range.
constexpr std::pair<absl::string_view, absl::string_view> kNamedClasses[] = {
    {"alnum", "09AZaz"},      {"alpha", "AZaz"},
    {"blank", "\t\t  "},      {"digit", "09"},
    {"graph", "!~"},          {"lower", "az"},
    {"print", " ~"},          {"punct", "!/:@[`{~"},
    {"space", "\t\r  "},      {"upper", "AZ"},
    {"word", "09AZ__az"},     {"xdigit", "09AFaf"},
    {"ascii", {"\0\x7F", 2}}, {"cntrl", {"\0\x1F\x7F\x7F", 4}}};

Ranges RangesOf(absl::string_view pairs) {
  Ranges ranges;
  for (size_t i = 0; i < pairs.size(); i += 2)
    ranges.emplace_back(pairs[i], pairs[i + 1]);
  return ranges;
}

Ranges Complement(Ranges ranges) {
  std::sort(ranges.begin(), ranges.end());
  Ranges others;
  char32_t next = 0;
  for (const auto& [low, high] : ranges) {
    if (low > next) others.emplace_back(next, low - 1);
    next = std::max<char32_t>(next, high + 1);
  }
  if (next <= kLastCharacter) others.emplace_back(next, kLastCharacter);
  return others;
}

// Splits the range until each byte of its characters has a range of its own.
void AddUtf8(char32_t low, char32_t high, Pattern& choice) {
  if (low > high) return;
  const auto split_behind = [&](char32_t last) {
    AddUtf8(low, last, choice);
    AddUtf8(last + 1, high, choice);
  };
  for (const char32_t last : {U'\x7F', U'\x7FF', char32_t{kFirstSurrogate - 1},
                              kLastSurrogate, U'\xFFFF'}) {
    if (low <= last && last < high) return split_behind(last);
  }
  if (!IsCharacter(low)) return;
  const std::string first = Utf8Of({low});
  const std::string last = Utf8Of({high});
  for (size_t bytes = 1; bytes < first.size(); ++bytes) {
    const char32_t tail = (char32_t{1} << 6 * bytes) - 1;
    if ((low | tail) == (high | tail)) break;
    if ((low & tail) != 0) return split_behind(low | tail);
    if ((high & tail) != tail) return split_behind((high & ~tail) - 1);
  }
  Pattern& row = choice.parts.emplace_back();
  for (size_t i = 0; i < first.size(); ++i) {
    row.parts.push_back({Pattern::kBytes, static_cast<uint8_t>(first[i]),
                         static_cast<uint8_t>(last[i])});
  }
}

class Parser {
 public:
  explicit Parser(absl::string_view text) : size_(text.size()), rest_(text) {}

  absl::StatusOr<Pattern> Parse() {
    Pattern pattern = ParseChoice(0);
    if (!rest_.empty()) Fail("this ')' closes nothing");
    if (error_.ok()) return pattern;
    return error_;
  }

 private:
  struct Flags {
    bool dot_matches_all = false;
    bool ignores_case = false;
  };

  void Fail(absl::string_view why) {
    error_.Update(absl::InvalidArgumentError(
        absl::StrCat(why, ", at offset ", size_ - rest_.size())));
    rest_ = "";
  }

  bool Take(absl::string_view text) {
    return absl::ConsumePrefix(&rest_, text);
  }

  char32_t TakeCharacter() {
    const char* next = rest_.data();
    const char32_t character = utf8::unchecked::next(next);
    rest_.remove_prefix(next - rest_.data());
    return character;
  }

  bool EndsRow() const {
    return rest_.empty() || rest_[0] == '|' || rest_[0] == ')';
  }

  Pattern ParseChoice(int depth) {
    Pattern choice = {Pattern::kChoice};
    if (depth > kMaxDepth) Fail("groups nest too deeply");
    do {
      Pattern& row = choice.parts.emplace_back();
      while (!EndsRow()) {
        // The whole string has to match anyway.
        if (depth == 0 && row.parts.empty() && (Take("^") || Take("\\A")))
          continue;
        if (depth == 0 && (Take("$") || Take("\\z"))) {
          if (!EndsRow()) Fail("'$' may only stand at the end");
        } else if (std::optional<Pattern> atom = ParseAtom(depth)) {
          row.parts.push_back(ParseRepeat(*std::move(atom)));
        }
      }
    } while (Take("|"));
    return choice;
  }

  // Returns nothing for "(?i)" and its like.
  std::optional<Pattern> ParseAtom(int depth) {
    if (Take("(")) return ParseGroup(depth);
    Ranges ranges;
    if (Take("[")) {
      ranges = ParseClass();
    } else if (Take(".")) {
      ranges = Complement(RangesOf(flags_.dot_matches_all ? "" : "\n\n"));
    } else if (absl::StrContains("*+?", rest_[0])) {
      Fail("there is nothing to repeat");
    } else if (absl::StrContains("^$", rest_[0])) {
      Fail("'^' and '$' may only stand at the ends, outside groups");
    } else {
      ranges = WithBothCases(ParseMember());
    }
    Pattern choice = {Pattern::kChoice};
    for (const auto& [low, high] : ranges) AddUtf8(low, high, choice);
    return choice;
  }

  std::optional<Pattern> ParseGroup(int depth) {
    const Flags outer = flags_;
    if (absl::StartsWith(rest_, "?P<") ||
        (absl::StartsWith(rest_, "?<") && rest_.size() > 2 &&
         absl::ascii_isalpha(rest_[2]))) {
      rest_.remove_prefix(std::min(rest_.find('>'), rest_.size() - 1) + 1);
    } else if (Take("?")) {
      while (!Take(":")) {
        if (Take(")")) return std::nullopt;
        if (Take("s")) {
          flags_.dot_matches_all = true;
        } else if (Take("i")) {
          flags_.ignores_case = true;
        } else {
          Fail("only the flags i and s are supported, and no look-around");
          break;
        }
      }
    }
    Pattern group = ParseChoice(depth + 1);
    if (!Take(")")) Fail("a ')' is missing");
    flags_ = outer;
    return group;
  }

  std::optional<int> TakeCount() {
    const size_t digits =
        std::min(rest_.find_first_not_of("0123456789"), rest_.size());
    if (digits == 0) return std::nullopt;
    int count = 0;
    if (!absl::SimpleAtoi(rest_.substr(0, digits), &count) ||
        count > kMaxCount) {
      Fail(absl::StrCat("a count may be at most ", kMaxCount));
      return 0;
    }
    rest_.remove_prefix(digits);
    return count;
  }

  Pattern ParseRepeat(Pattern atom) {
    Pattern repeat = {Pattern::kRepeat, 0, Pattern::kEndless};
    if (Take("+")) {
      repeat.low = 1;
    } else if (Take("?")) {
      repeat.high = 1;
    } else if (rest_.size() > 1 && absl::ascii_isdigit(rest_[1]) && Take("{")) {
      repeat.low = repeat.high = *TakeCount();
      if (Take(",")) repeat.high = TakeCount().value_or(Pattern::kEndless);
      if (!Take("}")) Fail("a '}' is missing");
      if (repeat.high != Pattern::kEndless && repeat.high < repeat.low)
        Fail("give the lower count first");
      if (Take("*")) {
        repeat.parts.push_back(std::move(atom));
        atom = std::exchange(repeat, {Pattern::kRepeat, 0, Pattern::kEndless});
      }
    } else if (!Take("*")) {
      return atom;
    }
    Take("?");  // Lazy or not, it matches the same strings.
    repeat.parts.push_back(std::move(atom));
    return repeat;
  }

  Ranges ParseClass() {
    const bool is_negated = Take("^");
    Ranges ranges;
    do {
      if (rest_.empty()) {
        Fail("a ']' is missing");
        return {};
      }
      Ranges member = Take("[:") ? ParseNamedClass() : ParseMember();
      if (IsOne(member) && rest_.size() > 1 && rest_[1] != ']' && Take("-")) {
        const Ranges last = ParseMember();
        if (!IsOne(last) || last[0].first < member[0].first) {
          Fail("a range needs two characters, the lower first");
          return {};
        }
        member[0].second = last[0].first;
      }
      ranges.insert(ranges.end(), member.begin(), member.end());
    } while (!Take("]"));
    ranges = Complement(WithBothCases(std::move(ranges)));
    return is_negated ? ranges : Complement(std::move(ranges));
  }

  static bool IsOne(const Ranges& ranges) {
    return ranges.size() == 1 && ranges[0].first == ranges[0].second;
  }

  Ranges ParseNamedClass() {
    for (const auto& [name, pairs] : kNamedClasses) {
      if (Take(absl::StrCat(name, ":]"))) return RangesOf(pairs);
    }
    Fail("there is no class of this name");
    return {};
  }

  // One character, or an escape that stands for several.
  Ranges ParseMember() {
    if (!Take("\\")) {
      const char32_t character = TakeCharacter();
      return {{character, character}};
    }
    const char letter = rest_.empty() ? 'E' : rest_[0];
    rest_.remove_prefix(rest_.empty() ? 0 : 1);
    char32_t code = static_cast<uint8_t>(letter);
    if (const size_t at = absl::string_view("dswDSW").find(letter);
        at != absl::string_view::npos) {
      constexpr absl::string_view kPairs[] = {"09", "\t\n\f\r  ", "09AZ__az"};
      const Ranges ranges = RangesOf(kPairs[at % 3]);
      return at < 3 ? ranges : Complement(ranges);
    }
    if (const size_t at = absl::string_view("afnrtv").find(letter);
        at != absl::string_view::npos) {
      code = static_cast<uint8_t>("\a\f\n\r\t\v"[at]);
    } else if (letter == 'x') {
      code = ParseHex();
    } else if (!absl::ascii_ispunct(letter) && letter != ' ') {
      Fail("this escape is not supported");
    }
    return {{code, code}};
  }

  char32_t ParseHex() {
    const bool has_braces = Take("{");
    const size_t digits = has_braces ? rest_.find('}') : 2;
    const absl::string_view text = rest_.substr(0, digits);
    uint32_t code = 0;
    if (digits > rest_.size() ||
        !std::all_of(text.begin(), text.end(), absl::ascii_isxdigit) ||
        !absl::SimpleHexAtoi(text, &code) || !IsCharacter(code)) {
      Fail("\\x takes two hexadecimal digits, or a code point in braces");
      return 0;
    }
    rest_.remove_prefix(digits + has_braces);
    return code;
  }

  // Only of ASCII letters.
  Ranges WithBothCases(Ranges ranges) const {
    if (!flags_.ignores_case) return ranges;
    for (const auto& [low, high] : Ranges(ranges)) {
      for (const char32_t first : {U'A', U'a'}) {
        const char32_t from = std::max(low, first);
        const char32_t to = std::min<char32_t>(high, first + ('z' - 'a'));
        if (from <= to) ranges.emplace_back(from ^ 0x20, to ^ 0x20);
      }
    }
    return ranges;
  }

  const size_t size_;
  absl::string_view rest_;
  Flags flags_;
  absl::Status error_;
};

}  // namespace

Pattern Pattern::Of(absl::string_view literal) {
  Pattern row;
  for (const uint8_t byte : literal) row.parts.push_back({kBytes, byte, byte});
  return row;
}

absl::StatusOr<Pattern> ParsePattern(absl::string_view text) {
  if (!IsUtf8(text)) return absl::InvalidArgumentError("it is not UTF-8");
  return Parser(text).Parse();
}

}  // namespace cerebro::gtest
