#include "engine/search/edge_set.h"

namespace cerebro {

EdgeSet::EdgeSet(const CoverageMap& coverage,
                 absl::FunctionRef<bool(uint32_t)> is_wanted)
    : coverage_(coverage) {
  coverage.ForEachHit([&](Feature feature) {
    if (IsEdge(CounterOf(feature)) && is_wanted(CounterOf(feature)))
      features_.push_back(feature);
  });
}

size_t EdgeSet::Lost(bool counts) const {
  size_t kept = 0;
  auto next = features_.begin();
  coverage_.ForEachHit([&](Feature feature) {
    while (next != features_.end() && CounterOf(*next) < CounterOf(feature))
      ++next;
    kept += next != features_.end() && CounterOf(*next) == CounterOf(feature) &&
            (!counts || feature >= *next);
  });
  return features_.size() - kept;
}

}  // namespace cerebro
