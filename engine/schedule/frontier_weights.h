#ifndef CEREBRO_ENGINE_SCHEDULE_FRONTIER_WEIGHTS_H_
#define CEREBRO_ENGINE_SCHEDULE_FRONTIER_WEIGHTS_H_

#include <cstdint>
#include <vector>

#include "analyzer/model/call_graph.h"
#include "engine/schedule/objectives.h"
#include "engine/schedule/potential_table.h"

namespace cerebro {

// A feature that one seed was the first to hit.
struct UniqueFeature {
  static constexpr uint32_t kNoEdge = UINT32_MAX;

  uint32_t edge = kNoEdge;
  FunctionId function = kNoFunction;
  bool is_new_edge = false;  // Not only a new hit count.
};

// The input potential of -schedule=cerebro. The paper sums over a seed's whole
// trace, where set-up code drowns the signal. Here a seed scores only for what
// it was first to hit: each edge gets a share of the uncovered code in and
// below its function, and the share decays as runs pass through the edge in
// vain.
class FrontierWeights {
 public:
  // One run in this many is passed to NoteSampledHit().
  static constexpr uint32_t kSamplingInterval = 64;

  // `edge_counts` gives the number of edges of each function.
  void SetFunctions(std::vector<uint32_t> edge_counts);

  // Seeds are added in the order of their ids.
  void Add(std::vector<UniqueFeature> unique_features);

  void NoteSampledHit(uint32_t edge, uint32_t count = 1) {
    if (edge < sampled_hits_.size()) sampled_hits_[edge] += count;
  }
  void NoteRuns(SeedId seed, uint64_t runs) { seeds_[seed].runs += runs; }

  uint32_t SampledHits(uint32_t edge) const { return sampled_hits_[edge]; }
  uint64_t Runs(SeedId seed) const { return seeds_[seed].runs; }

  double Weight(SeedId seed, const PotentialTable& potentials) const;

 private:
  struct Seed {
    std::vector<UniqueFeature> unique_features;
    uint64_t runs = 0;
  };

  double MeanWorth(FunctionId function, const PotentialTable& potentials) const;

  std::vector<Seed> seeds_;
  std::vector<uint32_t> sampled_hits_;   // By edge.
  std::vector<uint32_t> edge_counts_;    // By function.
  std::vector<uint32_t> covered_edges_;  // By function.
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SCHEDULE_FRONTIER_WEIGHTS_H_
