#ifndef CEREBRO_ENGINE_RUN_PROBE_H_
#define CEREBRO_ENGINE_RUN_PROBE_H_

#include <algorithm>
#include <compare>
#include <cstdint>
#include <vector>

#include "analyzer/binary/binary_model.h"
#include "analyzer/lines/block_coverage.h"
#include "engine/aim/aim.h"
#include "engine/feedback/coverage_map.h"

namespace cerebro {

// Tells from a run's edges whether it has passed any of some blocks.
class Probe {
 public:
  Probe(const BinaryModel& binary, CodeMap& map,
        const std::vector<Spot>& spots);

  // By the last scan.
  bool IsHit(const CoverageMap& coverage) const {
    return IsHitIf([&](EdgeId it) { return coverage.WasEdgeHit(it); });
  }
  template <typename WasHit>
  bool IsHitIf(WasHit was_hit) const {
    const auto has_any = [&](const std::vector<EdgeId>& edges) {
      return std::any_of(edges.begin(), edges.end(), was_hit);
    };
    return std::any_of(witnesses_.begin(), witnesses_.end(), [&](auto& it) {
      return (it.after.empty() || has_any(it.after)) && has_any(it.before);
    });
  }

  // Sorted. A run that hits one of them is likely to pass.
  std::vector<EdgeId> SurestEdges() const;
  size_t EdgeCount() const;

  auto operator<=>(const Probe&) const = default;

 private:
  std::vector<Witness> witnesses_;  // With edges in place of counters.
};

// Counts the runs in which each aimed line has run.
class Tally {
 public:
  // `runs` is by line, and must outlive the tally.
  Tally(const BinaryModel& binary, Aim& aim, absl::Span<uint64_t> runs);

  // For the last scan. With many lines only a sample of the runs is looked at,
  // but every one that `is_notable`.
  void Count(const CoverageMap& coverage, bool is_notable) {
    if (is_notable) {
      Add(coverage, 1);
    } else if (++skipped_ == stride_) {
      skipped_ = 0;
      Add(coverage, stride_);
    }
  }

  bool IsAnyHit(const CoverageMap& coverage) const {
    return std::any_of(lines_.begin(), lines_.end(),
                       [&](auto& it) { return it.first.IsHit(coverage); });
  }

 private:
  void Add(const CoverageMap& coverage, uint32_t runs) const;

  std::vector<std::pair<Probe, std::vector<uint32_t>>> lines_;
  const absl::Span<uint64_t> runs_;
  uint32_t stride_ = 1;
  uint32_t skipped_ = 0;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_RUN_PROBE_H_
