#ifndef CEREBRO_ANALYZER_LINES_SOURCE_TEXT_H_
#define CEREBRO_ANALYZER_LINES_SOURCE_TEXT_H_

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/string_view.h"

namespace cerebro {

// A line without its comments, the insides of its literals and the space at its
// end. `is_in_comment` carries over from the line before.
std::string CodeOf(absl::string_view line, bool& is_in_comment);

// Whether there is more to it than brackets and words like "else".
bool HasSubstance(absl::string_view code);

// Splits code into its names and numbers.
std::vector<absl::string_view> WordsOf(absl::string_view code);

// What can be told of C or C++ from the text alone: of a whole file, or of the
// parts that a diff shows.
class SourceText {
 public:
  // Lines are added in rising order.
  void Add(uint32_t line, absl::string_view text);

  // Empty for a line that is not known.
  absl::string_view Code(uint32_t line) const;

  // Whether all lines from `first` to before `end` are known and have none of
  // these characters.
  bool Lacks(uint32_t first, uint32_t end, const char* characters) const;
  // Whether the statement of `line` has begun on an earlier one.
  bool Continues(uint32_t line) const;
  // The lines of the directives around it, if it is inside an #if or an #else.
  std::pair<uint32_t, uint32_t> BranchAround(uint32_t line) const;

  // The macro, variable, type or member that the line is a part of. Empty for a
  // line of a function.
  std::string NameDefinedAt(uint32_t line) const;

 private:
  uint32_t FindDirective(uint32_t line, int step) const;

  std::map<uint32_t, std::string> code_;
  bool is_in_comment_ = false;
};

}  // namespace cerebro

#endif  // CEREBRO_ANALYZER_LINES_SOURCE_TEXT_H_
