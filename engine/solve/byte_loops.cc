#include "engine/solve/byte_loops.h"

#include <algorithm>
#include <optional>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"

namespace cerebro {
namespace {

// Hit counts tell shorter matches apart.
constexpr size_t kLeastMatched = 2;
constexpr size_t kMaxSearches = 64;

// It may have been widened with its sign.
bool IsByte(uint64_t value, size_t width) {
  return value <= UINT8_MAX ||
         (value | 0x7F) == ~uint64_t{0} >> (64 - 8 * width);
}

struct Row {
  std::string matched;
  uint32_t last_ordinal = 0;
  std::optional<ByteLoop> best;
};

}  // namespace

std::vector<ByteLoop> FindByteLoops(const hooks::CompareLog& log,
                                    absl::string_view input) {
  absl::flat_hash_map<uint32_t, Row> rows;
  std::vector<uint32_t> sites;
  size_t searches = 0;
  for (const hooks::IntegerCompare& compare : log.integers) {
    if (compare.kind != hooks::IntegerCompare::kVariables ||
        compare.width < 1 || compare.width > 8 ||
        !IsByte(compare.value, compare.width) ||
        !IsByte(compare.other, compare.width))
      continue;
    const auto [entry, is_new] = rows.try_emplace(compare.site);
    if (is_new) sites.push_back(compare.site);
    Row& row = entry->second;
    // The log leaves out a compare that repeats the last.
    if (!row.matched.empty()) {
      row.matched.append(
          std::min<size_t>(compare.ordinal - row.last_ordinal - 1, 64),
          row.matched.back());
    }
    row.last_ordinal = compare.ordinal;
    const char operands[] = {static_cast<char>(compare.value),
                             static_cast<char>(compare.other)};
    if (operands[0] == operands[1]) {
      row.matched.push_back(operands[0]);
      continue;
    }
    const size_t least =
        row.best ? row.best->matched.size() + 1 : kLeastMatched;
    for (int side = 0;
         side < 2 && row.matched.size() >= least && searches < kMaxSearches;
         ++side) {
      ++searches;
      const size_t at = input.find(row.matched + operands[side]);
      if (at == absl::string_view::npos) continue;
      row.best = {compare.site,
                  row.matched,
                  {static_cast<uint32_t>(at + row.matched.size()),
                   1,
                   {operands[1 - side]}}};
    }
    row.matched.clear();
  }

  std::vector<ByteLoop> loops;
  for (const uint32_t site : sites) {
    Row& row = rows[site];
    // Repeats of the last byte may have matched too.
    if (!row.matched.empty() && !input.empty() &&
        row.matched.back() == input.back()) {
      const auto repeats = [](absl::string_view text) {
        return text.size() - (text.find_last_not_of(text.back()) + 1);
      };
      if (repeats(input) > repeats(row.matched))
        row.matched.append(repeats(input) - repeats(row.matched), input.back());
    }
    // With the input used up, any byte more shows what is wanted there.
    if (row.matched.size() >= kLeastMatched &&
        absl::EndsWith(input, row.matched)) {
      loops.push_back(
          {site, row.matched, {static_cast<uint32_t>(input.size()), 0, "?"}});
    } else if (row.best) {
      loops.push_back(*row.best);
    }
  }
  return loops;
}

}  // namespace cerebro
