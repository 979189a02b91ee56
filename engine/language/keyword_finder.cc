#include "engine/language/keyword_finder.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "engine/base/characters.h"

namespace cerebro {
namespace {

constexpr size_t kLongestWord = 64;
constexpr size_t kLongestPiece = 13;

// A word that differs in one of its last letters.
std::string NameLike(std::string word, size_t from_end) {
  char& c = word[word.size() - 1 - from_end % word.size()];
  const char letter = absl::ascii_tolower(c) == 'q' ? 'z' : 'q';
  c = absl::ascii_isupper(c) ? absl::ascii_toupper(letter) : letter;
  return word;
}

}  // namespace

std::string KeywordFinder::NextWord() {
  const auto& tokens = dictionary_.tokens();
  const std::string& packed = dictionary_.packed_words();
  while (next_token_ < tokens.size() ||
         next_piece_ < packed.size() * kLongestPiece) {
    const size_t piece = next_token_ < tokens.size() ? 0 : next_piece_++;
    std::string word =
        next_token_ < tokens.size()
            ? tokens[next_token_++].bytes
            : packed.substr(piece / kLongestPiece, piece % kLongestPiece + 1);
    const size_t hash = std::hash<std::string>()(word) % tried_.size();
    if (word.size() < 2 || word.size() > kLongestWord || tried_[hash] ||
        !IsName(word))
      continue;
    tried_[hash] = true;
    return word;
  }
  return "";
}

std::vector<uint32_t> KeywordFinder::OwnEdges(const std::string& word) {
  std::vector<uint32_t> edges;
  const CoverageMap* const coverage = run_(word, 1);
  has_run_ = coverage != nullptr;
  if (has_run_) {
    coverage->ForEachHit([&](Feature feature) {
      const uint32_t edge = CounterOf(feature);
      if (!IsEdge(edge)) return;
      if (edge >= edges_of_names_.size()) edges_of_names_.resize(edge + 1);
      if (!edges_of_names_[edge]) edges.push_back(edge);
    });
  }
  return edges;
}

bool KeywordFinder::Step() {
  if (has_run_) word_ = NextWord();
  const std::string& word = word_;
  if (word.empty()) return false;
  std::vector<uint32_t> edges = OwnEdges(word);
  for (size_t i = 0; i < 3 && !edges.empty(); ++i) {
    for (const uint32_t edge : OwnEdges(NameLike(word, i)))
      edges_of_names_[edge] = true;
    std::erase_if(edges, [this](uint32_t it) { return edges_of_names_[it]; });
  }
  if (!edges.empty() && has_run_) dictionary_.Add(Dictionary::kKeyword, word);
  return has_run_;
}

}  // namespace cerebro
