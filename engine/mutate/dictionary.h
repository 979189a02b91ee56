#ifndef CEREBRO_ENGINE_MUTATE_DICTIONARY_H_
#define CEREBRO_ENGINE_MUTATE_DICTIONARY_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"
#include "engine/base/random.h"

namespace cerebro {

// The byte strings that mutations put into inputs, by where they came from.
class Dictionary {
 public:
  enum Source : uint8_t {
    kUser,      // -dict.
    kCompared,  // Strings and wide constants that the target compared with.
    kImage,     // Text constants of covered functions, and the words in them.
    kCode,      // Constants of compares that call no hook; scanf formats.
    kKeyword,   // Words that the target's parser tells from names.
    kProven,    // Learned tokens that have led to a new edge.
    kSourceCount,
  };

  struct Token {
    std::string bytes;
    Source source;
    uint32_t finds = 0;
    uint32_t index = 0;  // In tokens().
  };

  // Returns the token, which may be an old one; or null if it is empty, or is
  // a learned one and its source is full.
  Token* Add(Source source, absl::string_view bytes);

  // Adds a text constant of the program if it is short, and each of its words.
  void AddImageString(absl::string_view text);

  // Adds a text that the scanf format would match.
  void AddScanFormat(absl::string_view format);

  // Returns a lasting copy of `word` if it is a keyword, or else nothing.
  absl::string_view Keyword(absl::string_view word) const {
    const auto known = keywords_.find(word);
    return known != keywords_.end() ? known->first : absl::string_view();
  }
  const std::vector<Token*>& keywords() const { return lists_[kKeyword]; }
  // Text constants in which words may lie with nothing in between.
  const std::string& packed_words() const { return packed_words_; }

  // Returns a token that was learned about when `word` was, and so is likely
  // to be from the same table or function; or null if `word` is no token.
  Token* PickSibling(absl::string_view word, Random& random);

  // Returns null if there is no token. Tokens never move.
  Token* Pick(Random& random);

  // `token` was part of a mutant that hit a new edge.
  void Reward(Token& token);

  // The learned tokens that have led to finds: the recommended dictionary.
  const std::vector<Token*>& proven() const { return lists_[kProven]; }
  const std::deque<Token>& tokens() const { return tokens_; }  // Oldest first.
  size_t size(Source source) const { return lists_[source].size(); }

 private:
  void Enlist(Source source, Token& token);

  std::deque<Token> tokens_;
  absl::flat_hash_map<absl::string_view, Token*> known_;
  absl::flat_hash_map<absl::string_view, Token*> keywords_;
  std::array<std::vector<Token*>, kSourceCount> lists_;
  std::string packed_words_;
  std::vector<Source> draw_;  // Each source that has tokens, by its weight.
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_MUTATE_DICTIONARY_H_
