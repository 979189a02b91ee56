#include "engine/language/sentence.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "engine/base/characters.h"

namespace cerebro {
namespace {

bool IsQuote(char c) { return c == '"' || c == '\''; }

// `text` starts with a token.
size_t TokenSize(absl::string_view text) {
  const char first = text[0];
  if (IsWordByte(first) || first == '$') {
    const auto goes_on = [first](char c) {
      return IsWordByte(c) || (c == '.' && IsDigitByte(first));
    };
    return std::find_if_not(text.begin() + 1, text.end(), goes_on) -
           text.begin();
  }
  if (IsQuote(first)) return std::min(text.find(first, 1), text.size()) + 1;
  for (const Kind sign : kOperators) {
    if (absl::StartsWith(text, sign)) return sign.size();
  }
  return 1;
}

}  // namespace

std::vector<absl::string_view> Tokenize(absl::string_view text, size_t most) {
  std::vector<absl::string_view> tokens;
  text = text.substr(0, most + 1);
  for (size_t at = 0; at < text.size() && IsTextByte(text[at]);) {
    const size_t size = TokenSize(text.substr(at));
    if (at + size > std::min(most, text.size())) break;
    if (!IsSpaceByte(text[at]) || text[at] == '\n')
      tokens.push_back(text.substr(at, size));
    at += size;
  }
  return tokens;
}

Kind KindOf(absl::string_view token) {
  if (IsDigitByte(token[0])) return kLiterals[0];
  if (IsWordByte(token[0])) return kName;
  for (const Kind& kind : kLiterals) {
    if (kind[0] == token[0]) return kind;
  }
  const Kind* const found =
      std::find(std::begin(kDelimiters), std::end(kDelimiters), token);
  if (found != std::end(kDelimiters)) return *found;
  return *std::find(std::begin(kOperators), std::end(kOperators) - 1, token);
}

void Sentence::Push(absl::string_view token, Kind kind) {
  const auto stands_alone = [](char c) {
    return absl::StrContains("()[]{},;\n", c);
  };
  const auto is_operand = [](char c) {
    return IsWordByte(c) || IsQuote(c) || c == '$';
  };
  const bool joins = !text_.empty() && !stands_alone(text_.back()) &&
                     !stands_alone(token[0]) &&
                     (is_operand(text_.back()) == is_operand(token[0]) ||
                      last() == kLiterals[0]);
  Push(token, kind, joins);
}

void Sentence::Push(absl::string_view token, Kind kind, bool has_space) {
  if (has_space) text_ += ' ';
  const auto begin = static_cast<uint32_t>(text_.size());
  text_.append(token.data(), token.size());
  tokens_.push_back({begin, static_cast<uint32_t>(text_.size()), kind});
}

Kind Sentence::Closer() const {
  size_t closed = 0;
  for (size_t i = size(); i-- > 0;) {
    const char first = kind(i)[0];
    closed += IsClosing(first);
    if (IsOpening(first) && closed-- == 0)
      return first == '(' ? ")" : first == '[' ? "]" : "}";
  }
  return {};
}

}  // namespace cerebro
