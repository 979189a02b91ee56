#include "engine/detect/growth/pattern.h"

#include <algorithm>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "engine/base/characters.h"

namespace cerebro {
namespace {

constexpr size_t kMaxUnit = 256;
constexpr size_t kLetters = 4;
constexpr absl::string_view kOpeners = "([{<";
constexpr absl::string_view kClosers = ")]}>";

struct Range {
  size_t begin;
  size_t end;
};

// A token is a word, or any other byte.
bool IsInsideWord(absl::string_view seed, size_t at) {
  return at > 0 && at < seed.size() && IsWordByte(seed[at - 1]) &&
         IsWordByte(seed[at]);
}

Range TokensFrom(absl::string_view seed, size_t begin, Random& random) {
  while (IsInsideWord(seed, begin)) --begin;
  size_t end = begin;
  for (size_t tokens = 1 + random.Below(size_t{1} << random.Below(5));
       tokens > 0 && end < seed.size(); --tokens) {
    do ++end;
    while (IsInsideWord(seed, end));
  }
  return {begin, end};
}

// From behind one byte to behind its like: a line, an item or a statement.
Range ItemAround(absl::string_view seed, size_t at, Random& random) {
  const char separator =
      random.OneIn(2) ? '\n' : seed[random.Between(at, seed.size() - 1)];
  const size_t begin = at == 0 ? 0 : seed.rfind(separator, at - 1) + 1;
  size_t end = at;
  do end = std::min(seed.find(separator, end), seed.size() - 1) + 1;
  while (end < seed.size() && random.OneIn(4));
  return {begin, end};
}

// What closes the brackets that the unit leaves open, or else a later piece
// that has one of its words, or else any later piece.
Range CloserFor(absl::string_view seed, Range unit, Random& random) {
  int open = 0;
  size_t first = 0;
  for (size_t at = unit.begin; at < seed.size(); ++at) {
    if (at == unit.end) {
      if (open <= 0) break;
      first = seed.npos;
    }
    open += kOpeners.find(seed[at]) != seed.npos;
    open -= kClosers.find(seed[at]) != seed.npos;
    if (at >= unit.end && open <= 0) return {std::min(first, at), at + 1};
  }
  const Range word =
      TokensFrom(seed, random.Between(unit.begin, unit.end - 1), random);
  const size_t namesake = seed.find(
      seed.substr(word.begin, std::min<size_t>(word.end - word.begin, 3)),
      unit.end);
  const size_t at = namesake != seed.npos && random.OneIn(2)
                        ? namesake - random.Below(std::min<size_t>(
                                         3, namesake - unit.end + 1))
                        : random.Between(unit.end, seed.size() - 1);
  const Range closer = TokensFrom(seed, at, random);
  return {std::max(closer.begin, unit.end), std::max(closer.end, unit.end)};
}

}  // namespace

Pattern Pattern::Choose(absl::string_view seed, Random& random) {
  const size_t at = random.Below(seed.size());
  const size_t way = random.Below(8);
  Range unit =
      way < 4 ? TokensFrom(seed, at, random)
      : way < 7
          ? ItemAround(seed, at, random)
          : Range{at, at + 1 + random.Below(size_t{1} << random.Below(7))};
  unit.end = std::min({unit.end, unit.begin + kMaxUnit, seed.size()});
  Range closer = {unit.end, unit.end};
  if (way < 2 && unit.end < seed.size()) closer = CloserFor(seed, unit, random);
  closer.end = std::min(closer.end, closer.begin + kMaxUnit);
  const auto part = [&](size_t begin, size_t end) {
    return std::string(seed.substr(begin, end - begin));
  };
  Pattern pattern = {part(0, unit.begin), part(unit.begin, unit.end),
                     part(unit.end, closer.begin),
                     part(closer.begin, closer.end),
                     part(closer.end, seed.size())};
  std::vector<size_t> word_ends;
  for (size_t end = 1; end <= pattern.unit.size(); ++end) {
    if (IsWordByte(pattern.unit[end - 1]) && !IsInsideWord(pattern.unit, end))
      word_ends.push_back(end);
  }
  if (!word_ends.empty() && random.OneIn(2))
    pattern.number_at = random.Pick(word_ends);
  return pattern;
}

std::optional<std::pair<Pattern, size_t>> Pattern::Of(absl::string_view body,
                                                      const Trailer& trailer) {
  const auto [copies, head, unit, middle, closer, number_at] = trailer.numbers;
  if (copies == 0 || unit == 0 || number_at > unit ||
      std::ranges::max(trailer.numbers) > body.size())
    return std::nullopt;
  const size_t letters = number_at > 0 ? kLetters : 0;
  const size_t middle_at = head + copies * (unit + letters);
  const size_t tail_at = middle_at + middle + copies * closer;
  if (tail_at > body.size()) return std::nullopt;
  const auto part = [&](size_t begin, size_t size) {
    return std::string(body.substr(begin, size));
  };
  const Pattern pattern = {part(0, head),
                           part(head, unit + letters).erase(number_at, letters),
                           part(middle_at, middle),
                           part(middle_at + middle, closer),
                           part(tail_at, body.size()),
                           number_at};
  if (pattern.Expand(copies) != body) return std::nullopt;
  return std::pair(pattern, copies);
}

Trailer Pattern::AsTrailer(size_t copies) const {
  return {Trailer::kGrowth,
          {copies, head.size(), unit.size(), middle.size(), closer.size(),
           number_at}};
}

std::string Pattern::Expand(size_t copies) const {
  std::string input = head;
  for (size_t copy = 0; copy < copies; ++copy) {
    input.append(unit, 0, number_at);
    for (size_t i = 0, rest = copy; number_at > 0 && i < kLetters;
         ++i, rest /= 26)
      input += static_cast<char>('a' + rest % 26);
    input.append(unit, number_at);
  }
  input += middle;
  for (size_t copy = 0; copy < copies && !closer.empty(); ++copy)
    input += closer;
  return input += tail;
}

size_t Pattern::CopiesIn(size_t bytes) const {
  return (bytes - std::min(bytes, head.size() + middle.size() + tail.size())) /
         stride();
}

size_t Pattern::stride() const {
  return unit.size() + closer.size() + (number_at > 0 ? kLetters : 0);
}

std::string Pattern::Describe(size_t copies) const {
  const auto quoted = [](absl::string_view text) {
    constexpr size_t kLongest = 80;
    return absl::StrCat("\"", absl::CHexEscape(text.substr(0, kLongest)),
                        text.size() > kLongest ? "\"..." : "\"");
  };
  std::string text = head.empty() ? "" : quoted(head) + ", then ";
  absl::StrAppend(
      &text,
      number_at == 0 ? quoted(unit)
                     : absl::StrCat(quoted(unit.substr(0, number_at)), " NAME ",
                                    quoted(unit.substr(number_at))),
      " ", copies, " times", number_at > 0 ? " with a new NAME each" : "");
  if (!middle.empty()) absl::StrAppend(&text, ", then ", quoted(middle));
  if (!closer.empty())
    absl::StrAppend(&text, ", then ", quoted(closer), " as often");
  if (!tail.empty()) absl::StrAppend(&text, ", then ", quoted(tail));
  return text;
}

}  // namespace cerebro
