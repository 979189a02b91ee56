#include "engine/schedule/frontier_weights.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace cerebro {
namespace {

// A new hit count is worth this much of a new edge.
constexpr double kHitCountWorth = 0.1;
// Added to an edge's sampled hits, so that the first few do not count much.
constexpr double kPriorHits = 4;
// This much potential counts like one uncovered edge.
constexpr double kPotentialPerEdge = 4;
// Even a function with nothing left to cover may hide a bug.
constexpr double kLeastShare = 0.1;

}  // namespace

void FrontierWeights::SetFunctions(std::vector<uint32_t> edge_counts) {
  edge_counts_ = std::move(edge_counts);
  covered_edges_.resize(std::max(covered_edges_.size(), edge_counts_.size()));
}

void FrontierWeights::Add(std::vector<UniqueFeature> unique_features) {
  for (const UniqueFeature& feature : unique_features) {
    if (feature.edge == UniqueFeature::kNoEdge) continue;
    if (feature.edge >= sampled_hits_.size()) {
      sampled_hits_.resize(feature.edge + 1);
    }
    if (feature.function == kNoFunction || !feature.is_new_edge) continue;
    if (feature.function >= covered_edges_.size()) {
      covered_edges_.resize(feature.function + 1);
    }
    ++covered_edges_[feature.function];
  }
  seeds_.push_back({std::move(unique_features)});
}

double FrontierWeights::MeanWorth(FunctionId function,
                                  const PotentialTable& potentials) const {
  if (function >= edge_counts_.size()) return 1;
  const double covered = std::max<uint32_t>(1, covered_edges_[function]);
  const double uncovered = std::max(0.0, edge_counts_[function] - covered) +
                           potentials.Potential(function) / kPotentialPerEdge;
  return uncovered / covered;
}

double FrontierWeights::Weight(SeedId id,
                               const PotentialTable& potentials) const {
  const Seed& seed = seeds_[id];
  const double own_hits = static_cast<double>(seed.runs) / kSamplingInterval;
  // A seed that -keep_seed kept may have none.
  if (seed.unique_features.empty()) {
    return std::sqrt(kHitCountWorth / (kPriorHits + own_hits));
  }
  double sum = 0;
  FunctionId function = kNoFunction;
  double share = std::sqrt(kLeastShare + 1);
  for (const UniqueFeature& feature : seed.unique_features) {
    if (feature.function != function) {
      function = feature.function;
      share = std::sqrt(kLeastShare + MeanWorth(function, potentials));
    }
    const double hits = feature.edge != UniqueFeature::kNoEdge
                            ? sampled_hits_[feature.edge]
                            : own_hits;
    sum += (feature.is_new_edge ? 1 : kHitCountWorth) * share /
           (kPriorHits + hits);
  }
  return std::sqrt(sum);
}

}  // namespace cerebro
