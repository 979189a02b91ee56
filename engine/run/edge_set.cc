#include "engine/run/edge_set.h"

#include <algorithm>

namespace cerebro {

EdgeSet::EdgeSet(const CoverageMap& coverage,
                 absl::FunctionRef<bool(uint32_t)> is_wanted)
    : coverage_(coverage) {
  coverage.ForEachEdgeBlock([this](int32_t first, const uint8_t*) {
    buckets_.resize(std::max(buckets_.size(), first + 3 * kScanBlockSize));
  });
  coverage.ForEachHit([&](Feature feature) {
    if (!IsEdge(CounterOf(feature)) || !is_wanted(CounterOf(feature))) return;
    buckets_[kScanBlockSize + CounterOf(feature)] = BucketBitOf(feature);
    ++size_;
  });
}

size_t EdgeSet::Lost(bool counts) const {
  const uint8_t most_needed = counts ? UINT8_MAX : 1;
  size_t kept = 0;
  coverage_.ForEachEdgeBlock([&](int32_t first, const uint8_t* now) {
    if (first + 2 * kScanBlockSize > buckets_.size()) return;
    const uint8_t* before = &buckets_[kScanBlockSize + first];
    uint8_t in_block = 0;  // A byte, so that the loop is vectorised.
    for (size_t i = 0; i < kScanBlockSize; ++i) {
      const uint8_t needed = std::min(before[i], most_needed);
      in_block += static_cast<uint8_t>(needed - 1) < now[i];
    }
    kept += in_block;
  });
  return size_ - kept;
}

}  // namespace cerebro
