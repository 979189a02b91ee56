#include "engine/solve/colouring.h"

#include <algorithm>
#include <deque>
#include <utility>

#include "engine/base/characters.h"

namespace cerebro {
namespace {

char Recolour(uint8_t byte, Random& random) {
  const auto other_in_range = [&](uint8_t first, size_t count) {
    return first + (byte - first + random.Between(1, count - 1)) % count;
  };
  switch (kCharacterClasses[byte]) {
    case kDigit:  // Never 0, which would vanish from the front of a number.
      return byte == '0' ? random.Between('1', '9') : other_in_range('1', 9);
    case kLower:
      return other_in_range('a', 26);
    case kUpper:
      return other_in_range('A', 26);
    default:
      return byte ^ random.Between(1, 255);
  }
}

}  // namespace

std::string Colour(absl::string_view input, size_t max_runs, Random& random,
                   absl::FunctionRef<bool(std::string&)> takes_same_path) {
  std::string coloured(input);
  // Halving in this order tries the largest ranges first.
  std::deque<std::pair<size_t, size_t>> ranges = {{0, input.size()}};
  for (; max_runs > 0 && !ranges.empty(); --max_runs) {
    const auto [begin, end] = ranges.front();
    ranges.pop_front();
    for (size_t i = begin; i < end; ++i)
      coloured[i] = Recolour(input[i], random);
    if (takes_same_path(coloured)) continue;
    std::copy(input.begin() + begin, input.begin() + end,
              coloured.begin() + begin);
    if (end - begin > 1) {
      const size_t middle = begin + (end - begin) / 2;
      ranges.emplace_back(middle, end);
      ranges.emplace_back(begin, middle);
    }
  }
  return coloured;
}

}  // namespace cerebro
