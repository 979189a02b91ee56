#include "engine/mutate/dictionary.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "engine/base/characters.h"

namespace cerebro {
namespace {

constexpr size_t kMaxLearnedPerSource = 16384;
constexpr size_t kMaxWholeStringLength = 32;
constexpr size_t kMaxWordLength = 32;
constexpr size_t kLeastPackedSize = 128;
constexpr size_t kMaxPackedSize = 2048;
constexpr size_t kSourceWeights[Dictionary::kSourceCount] = {4, 2, 3, 1, 2, 2};

}  // namespace

Dictionary::Token* Dictionary::Add(Source source, absl::string_view bytes) {
  auto& known = source == kKeyword ? keywords_ : known_;
  if (const auto old = known.find(bytes); old != known.end())
    return old->second;
  if (bytes.empty() ||
      (source != kUser && size(source) >= kMaxLearnedPerSource)) {
    return nullptr;
  }
  Token& token = tokens_.emplace_back(Token{std::string(bytes), source});
  token.index = tokens_.size() - 1;
  known.emplace(token.bytes, &token);
  Enlist(source, token);
  return &token;
}

void Dictionary::AddImageString(absl::string_view text) {
  // Sentences and format strings are messages, not input.
  if (text.size() <= kMaxWholeStringLength &&
      text.find('%') == absl::string_view::npos &&
      std::count(text.begin(), text.end(), ' ') < 2) {
    Add(kImage, text);
  }
  for (size_t begin = 0, end = 0; begin < text.size(); begin = end + 1) {
    for (end = begin; end < text.size() && IsWordByte(text[end]);) ++end;
    const bool is_conversion = begin > 0 && text[begin - 1] == '%';
    if (end - begin >= 2 && end - begin <= kMaxWordLength && !is_conversion) {
      Add(kImage, text.substr(begin, end - begin));
    }
    if (end - begin >= kLeastPackedSize &&
        packed_words_.size() < kMaxPackedSize)
      absl::StrAppend(&packed_words_, text.substr(begin, end - begin), " ");
  }
}

void Dictionary::AddScanFormat(absl::string_view format) {
  std::string text;
  int numbers = 0;
  for (size_t at = 0; at < format.size(); ++at) {
    if (format[at] != '%') {
      text.push_back(format[at]);
      continue;
    }
    const size_t flags = at + 1;
    at = format.find_first_not_of("*0123456789hlLjzt", flags);
    if (at == absl::string_view::npos) return;
    if (format[at] == '[') {
      const size_t end =
          format.find(']', at + (format.substr(at, 2) == "[^" ? 3 : 2));
      if (end == absl::string_view::npos) return;
      text.push_back(format[at + 1] == '^' ? 'w' : format[at + 1]);
      at = end;
    } else if (absl::StrContains("diuoxXfegEGap", format[at])) {
      // Each differs, so that a compare can be traced to its number.
      const bool is_short =
          format[flags] == '1' && !IsDigitByte(format[flags + 1]);
      absl::StrAppend(&text, is_short ? 1 + numbers % 7 : 11 + numbers % 7);
      ++numbers;
    } else if (format[at] != 'n') {
      text.push_back(format[at] == '%' ? '%' : 'w');
    }
  }
  if (text != format && text.size() <= 4 * kMaxWholeStringLength)
    Add(kCode, text);
}

Dictionary::Token* Dictionary::PickSibling(absl::string_view word,
                                           Random& random) {
  const auto known = known_.find(word);
  if (known == known_.end()) return nullptr;
  const size_t reach = size_t{4} << random.Below(5);
  const size_t index = known->second->index + random.Below(2 * reach) - reach;
  return index < tokens_.size() ? &tokens_[index] : nullptr;
}

Dictionary::Token* Dictionary::Pick(Random& random) {
  if (draw_.empty()) return nullptr;
  const std::vector<Token*>& list = lists_[random.Pick(draw_)];
  // The latest tokens belong to the code that was reached last.
  constexpr size_t kLatest = 64;
  if (list.size() > kLatest && list[0]->source != kUser && random.OneIn(4)) {
    return list[list.size() - 1 - random.Below(kLatest)];
  }
  return random.Pick(list);
}

void Dictionary::Reward(Token& token) {
  if (token.finds++ == 0 && token.source != kUser) Enlist(kProven, token);
}

void Dictionary::Enlist(Source source, Token& token) {
  if (lists_[source].empty()) {
    draw_.insert(draw_.end(), kSourceWeights[source], source);
  }
  lists_[source].push_back(&token);
}

}  // namespace cerebro
