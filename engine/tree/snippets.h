#ifndef CEREBRO_ENGINE_TREE_SNIPPETS_H_
#define CEREBRO_ENGINE_TREE_SNIPPETS_H_

#include <cstddef>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace cerebro {

// A part of a text that may be an input of its own.
struct Snippet {
  std::string bytes;
  size_t offset = 0;  // Where it starts in the text.
};

// Both take a text with "\n" line ends, in any language. Wrong guesses do no
// harm, since the target judges each snippet.

// The values of string literals, joined as C joins them, and of lists of bytes.
std::vector<Snippet> FindLiterals(absl::string_view text);

// Fenced blocks, paragraphs, and what outer braces hold.
std::vector<Snippet> FindBlocks(absl::string_view text);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_TREE_SNIPPETS_H_
