#ifndef CEREBRO_ENGINE_FEEDBACK_COVERAGE_MAP_H_
#define CEREBRO_ENGINE_FEEDBACK_COVERAGE_MAP_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "engine/feedback/byte_masks.h"
#include "engine/feedback/counter_scan.h"
#include "engine/feedback/feature.h"
#include "sancov-hooks/modules.h"

namespace cerebro {

// What all runs have covered, and what the last run hit. Follows the modules
// that register with the hooks.
class CoverageMap {
 public:
  struct Options {
    bool use_counters = true;  // Tell hit counts apart.
    bool use_value_profile = false;
  };

  explicit CoverageMap(const Options& options);
  CoverageMap(const CoverageMap&) = delete;
  CoverageMap& operator=(const CoverageMap&) = delete;

  // Whether the harness has a __libfuzzer_extra_counters section.
  static bool HasExtraCounters();

  // Depth is a feature so that recursion is explored; below this it is noise.
  static constexpr size_t kShallowStackBytes = 4096;

  // Takes the counters of the run that has just ended and clears them. Returns
  // whether it hit a feature that is not covered. `stack_bytes` is how deep
  // its stack went.
  bool Scan(size_t stack_bytes) {
    if (modules_changed()) FollowModules();
    hits_.size = 0;
    bool is_new = false;
    for (const CounterRegion& region : regions_) {
      is_new |= scan_(region, buckets_, hits_);
    }
    if (stack_bytes >= kShallowStackBytes) is_new |= ScanStack(stack_bytes);
    return is_new;
  }

  // Forgets what instrumented code did outside a run. The last scan stays.
  void ClearCounters();

  // Calls `visit(feature)` for each feature of the last scan, in rising order.
  template <typename Visitor>
  void ForEachHit(Visitor visit) const {
    for (size_t block = 0; block < hits_.size; ++block)
      ForEachHitIn(
          block, [](size_t) { return ByteVector{}; }, visit);
  }
  // The same for those that are not covered.
  std::vector<Feature> UncoveredHits() const;
  // Whether one of those is of an edge that is not covered at all.
  bool HasNewEdge() const;

  // Calls `visit(first_edge, buckets)` for each block of kScanBlockSize edges
  // that the last scan hit. The first may begin up to a block below 0.
  template <typename Visitor>
  void ForEachEdgeBlock(Visitor visit) const {
    for (size_t block = 0; block < hits_.size; ++block) {
      if (!IsEdge(hits_.first_indices[block] + kScanBlockSize)) return;
      visit(hits_.first_indices[block], hits_.buckets + block * kScanBlockSize);
    }
  }

  bool WasHit(Feature feature) const {
    return HitBucket(CounterOf(feature)) == BucketBitOf(feature);
  }
  bool WasEdgeHit(uint32_t edge) const { return HitBucket(edge) != 0; }

  // Of the last scan.
  size_t HitEdgeCount() const;
  // The fewest hits that its edges' buckets stand for.
  uint64_t LeastHitCount() const;

  // Equal for two scans that hit the same edges in the same buckets.
  uint64_t Signature() const;

  bool IsCovered(Feature feature) const {
    return (SeenBuckets(CounterOf(feature)) & BucketBitOf(feature)) != 0;
  }
  bool IsEdgeCovered(uint32_t edge) const { return SeenBuckets(edge) != 0; }

  // `feature` may belong to a module that only another process has loaded.
  void MarkCovered(Feature feature);

  size_t covered_edges() const { return covered_edges_; }
  size_t covered_features() const { return covered_features_; }

 private:
  bool modules_changed() const {
    return module_changes_ !=
           hooks::module_changes.load(std::memory_order_relaxed);
  }
  void FollowModules();
  void MakeRoomForHits(size_t blocks);
  // Leaves out the buckets that `skipped(offset)` has.
  template <typename Mask, typename Visitor>
  void ForEachHitIn(size_t block, Mask skipped, Visitor& visit) const;
  bool ScanStack(size_t stack_bytes);
  uint8_t HitBucket(int32_t counter) const;
  uint8_t SeenBuckets(uint32_t counter) const;

  const Options options_;
  const ScanFunction scan_;
  const BucketTable buckets_;
  uint32_t module_changes_ = 0;
  std::vector<CounterRegion> regions_;

  // Both have a spare block at each end, as the scan requires.
  std::vector<uint8_t> seen_edges_;
  std::vector<uint8_t> seen_auxiliary_;
  size_t covered_edges_ = 0;
  size_t covered_features_ = 0;

  std::vector<int32_t> hit_indices_;
  std::vector<uint8_t> hit_buckets_;  // With room to align them.
  HitBlocks hits_ = {};
};

template <typename Mask, typename Visitor>
void CoverageMap::ForEachHitIn(size_t block, Mask skipped,
                               Visitor& visit) const {
  const uint8_t* buckets = hits_.buckets + block * kScanBlockSize;
  const auto first = static_cast<uint32_t>(hits_.first_indices[block]);
  for (uint32_t part = 0; part < kScanBlockSize; part += kMaskedBytes) {
    for (uint64_t bits = NonZeroBitsOf([=](size_t at) {
           return LoadVector(buckets + part + at) & ~skipped(part + at);
         });
         bits != 0; bits &= bits - 1) {
      const uint32_t at = part + __builtin_ctzll(bits);
      visit(MakeFeature(first + at, __builtin_ctz(buckets[at])));
    }
  }
}

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_FEEDBACK_COVERAGE_MAP_H_
