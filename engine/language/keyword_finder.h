#ifndef CEREBRO_ENGINE_LANGUAGE_KEYWORD_FINDER_H_
#define CEREBRO_ENGINE_LANGUAGE_KEYWORD_FINDER_H_

#include <bitset>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "engine/language/acceptance.h"
#include "engine/mutate/dictionary.h"

namespace cerebro {

// Finds the keywords among the words of a dictionary. As a whole input, a
// keyword hits an edge that no name does.
class KeywordFinder {
 public:
  using TriedWords = std::bitset<size_t{1} << 18>;  // By their hashes.

  // The first two must outlive it.
  KeywordFinder(Dictionary& dictionary, TriedWords& tried, Acceptance::Run run)
      : dictionary_(dictionary), tried_(tried), run_(std::move(run)) {}

  // Tries one more word. Returns false if there is none, or if it could not
  // be run; then it is next again.
  bool Step();

 private:
  std::string NextWord();
  // The edges of its run that no name has hit.
  std::vector<uint32_t> OwnEdges(const std::string& word);

  Dictionary& dictionary_;
  TriedWords& tried_;
  const Acceptance::Run run_;
  std::string word_;
  bool has_run_ = true;
  size_t next_token_ = 0;
  size_t next_piece_ = 0;  // Of the dictionary's packed words.
  std::vector<bool> edges_of_names_;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_LANGUAGE_KEYWORD_FINDER_H_
