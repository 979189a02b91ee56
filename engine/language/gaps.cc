#include "engine/language/gaps.h"

#include <algorithm>
#include <string_view>

#include "engine/base/characters.h"

namespace cerebro {

std::vector<Gap> FindGaps(absl::string_view text,
                          const Dictionary& dictionary) {
  constexpr uint8_t kAnyWord = 'a';
  std::vector<Gap> gaps;
  uint64_t before = 0;
  for (uint32_t at = 0, end = 0; at < text.size(); at = end) {
    end = std::find_if_not(text.begin() + at, text.end(), IsWordByte) -
          text.begin();
    if (end == at) {
      if (text[end++] != ' ') before = static_cast<uint8_t>(text[at]);
      continue;
    }
    const size_t next = text.find_first_not_of(' ', end);
    const uint8_t behind = next == absl::string_view::npos ? 0
                           : IsWordByte(text[next])        ? kAnyWord
                                                           : text[next];
    gaps.push_back({at, end - at, HashOf(before, behind)});
    const absl::string_view keyword =
        dictionary.Keyword(text.substr(at, end - at));
    before =
        keyword.empty()
            ? kAnyWord
            : std::hash<std::string_view>()({keyword.data(), keyword.size()});
  }
  return gaps;
}

}  // namespace cerebro
