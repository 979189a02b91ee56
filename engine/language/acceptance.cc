#include "engine/language/acceptance.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "engine/base/characters.h"

namespace cerebro {
namespace {

constexpr absl::string_view kNonsense = " = = . . =";

}  // namespace

std::vector<uint32_t> Acceptance::HotEdges(absl::string_view text,
                                           size_t spaces) {
  constexpr uint8_t kTopBucket = 0x80;
  std::vector<uint32_t> edges;
  const CoverageMap* const coverage = run_(text, spaces);
  has_run_ = coverage != nullptr;
  if (!has_run_) return edges;
  coverage->ForEachEdgeBlock([&](int32_t first, const uint8_t* buckets) {
    uint8_t all = 0;
    for (size_t i = 0; i < kScanBlockSize; ++i) all |= buckets[i];
    for (size_t i = 0; all >= kTopBucket && i < kScanBlockSize; ++i) {
      if (buckets[i] >= kTopBucket) edges.push_back(first + i);
    }
  });
  return edges;
}

bool Acceptance::Calibrate() {
  for (const uint32_t edge : HotEdges(kNonsense, kSpaces))
    skips_spaces_[edge] = false;
  // What reads any byte would be hot in any long text. It has to do only in a
  // lexer that tables drive.
  const auto without_readers = skips_spaces_;
  for (const size_t size : {kSpaces, kSpaces / 2}) {  // Counts wrap at 256.
    for (const uint32_t edge : HotEdges(std::string(size, 'a'), 0))
      skips_spaces_[edge] = false;
  }
  if (Accepts("")) return true;
  skips_spaces_ = without_readers;
  return Accepts("");
}

// What gets hot with as many other bytes does not skip spaces.
bool Acceptance::RuleOutEdges(absl::string_view text) {
  if (2 * std::count_if(text.begin(), text.end(), IsSpaceByte) > int{kSpaces})
    return false;
  for (const uint32_t edge :
       HotEdges(absl::StrCat(text, kNonsense, std::string(kSpaces, '=')), 0))
    skips_spaces_[edge] = false;
  return has_run_;
}

// A parser may have many copies of the loop.
bool Acceptance::Accepts(absl::string_view text) {
  std::vector<uint32_t> unknown;
  for (const uint32_t edge : HotEdges(text, kSpaces)) {
    const auto known = skips_spaces_.find(edge);
    if (known == skips_spaces_.end()) {
      unknown.push_back(edge);
    } else if (known->second) {
      return true;
    }
  }
  if (unknown.empty() || !RuleOutEdges(text)) return false;
  bool accepts = false;
  for (const uint32_t edge : unknown)
    accepts |= skips_spaces_.try_emplace(edge, true).second;
  return accepts;
}

bool Acceptance::AcceptsStrictly(absl::string_view text) {
  return Accepts(text) && !Accepts(absl::StrCat(text, kNonsense)) && has_run_;
}

}  // namespace cerebro
