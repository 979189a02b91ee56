#ifndef CEREBRO_ENGINE_LANGUAGE_SENTENCE_H_
#define CEREBRO_ENGINE_LANGUAGE_SENTENCE_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace cerebro {

// Divides text as most languages would: into words, numbers, quoted strings,
// operators, line ends and single signs. Returns the tokens that end within
// `most` bytes, and before any byte that is no text.
std::vector<absl::string_view> Tokenize(absl::string_view text, size_t most);

// What a parser sees of a token: one of these, or else the token itself. Its
// text is a constant, or a keyword of the dictionary.
using Kind = absl::string_view;
inline constexpr Kind kName = "a";
inline constexpr Kind kLiterals[] = {"1", "\"a\"", "'a'", "$a"};
// Those that a grammar most often demands come first.
inline constexpr Kind kDelimiters[] = {"(", "{", ")", "}", ";", ":", "=", ",",
                                       "]", "[", ".", "*", "?", "#", "\n"};
inline constexpr Kind kOperators[] = {"...", "==", "!=", "<=", ">=", "<<", ">>",
                                      "&&",  "||", "++", "--", "+=", "->", "=>",
                                      "::",  "@",  "!",  "~",  "^",  "|",  "&",
                                      "%",   "/",  "-",  "+",  "<",  ">"};

// For a token that is no keyword.
Kind KindOf(absl::string_view token);

// A text that grows and shrinks by tokens.
class Sentence {
 public:
  const std::string& text() const { return text_; }
  size_t size() const { return tokens_.size(); }
  Kind kind(size_t index) const { return tokens_[index].kind; }
  Kind last() const { return tokens_.empty() ? ";" : tokens_.back().kind; }
  absl::string_view token(size_t index) const {
    const Token& it = tokens_[index];
    return absl::string_view(text_).substr(it.begin, it.end - it.begin);
  }
  // The text of the first `count` tokens.
  absl::string_view Prefix(size_t count) const {
    return {text_.data(), count == 0 ? 0 : tokens_[count - 1].end};
  }

  // Unless told, with a space in front where it would run into the last one.
  void Push(absl::string_view token, Kind kind);
  void Push(absl::string_view token, Kind kind, bool has_space);
  void Truncate(size_t count) {
    text_.resize(Prefix(count).size());
    tokens_.resize(count);
  }

  // What would close the innermost open bracket, or nothing.
  Kind Closer() const;

 private:
  struct Token {
    uint32_t begin;
    uint32_t end;
    Kind kind;
  };

  std::string text_;
  std::vector<Token> tokens_;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_LANGUAGE_SENTENCE_H_
