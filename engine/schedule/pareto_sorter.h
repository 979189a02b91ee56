#ifndef CEREBRO_ENGINE_SCHEDULE_PARETO_SORTER_H_
#define CEREBRO_ENGINE_SCHEDULE_PARETO_SORTER_H_

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <queue>
#include <utility>
#include <vector>

#include "engine/schedule/dominator_counts.h"
#include "engine/schedule/objectives.h"

namespace cerebro {

// The paper's cycle-based nondominated sorter (its algorithm 1). Hands out
// every seed once a cycle, the less dominated first. One seed dominates
// another if it is no worse in all objectives and better in one.
class ParetoSorter {
 public:
  struct QueueSizes {
    size_t frontier;  // P: being fuzzed.
    size_t waiting;   // D: still to come in this cycle.
    size_t fresh;     // N: found since the frontier was chosen.
    size_t done;      // R: fuzzed in this cycle.
  };

  // Puts a new seed in N.
  SeedId Add(const Objectives& objectives);

  // Changes a seed's objectives. Ranks follow from the next cycle on.
  void Update(SeedId seed, const Objectives& objectives);

  // Returns the seed to fuzz, and moves it to R. There must be one.
  SeedId Next();

  size_t size() const { return ranks_.size(); }
  // The first cycle is 1.
  uint32_t cycle() const { return cycle_; }
  int32_t queue_rank() const { return queue_rank_; }
  QueueSizes queue_sizes() const;

  // 0 while a seed is in N.
  int32_t Rank(SeedId seed) const { return ranks_[seed]; }

 private:
  using RankedSeed = std::pair<int32_t, SeedId>;

  void AdmitFreshSeeds();
  void BeginCycle();
  void FillFrontier();
  void CompareWithSorted(SeedId seed, int32_t step, bool adjust_ranks);

  PenaltyColumns penalties_;
  std::vector<int32_t> dominators_;  // Kept between cycles.
  std::vector<int32_t> ranks_;
  std::vector<int32_t> is_waiting_;  // 1 for a seed in D, else 0.
  size_t sorted_count_ = 0;          // The seeds from here on are N.

  std::deque<SeedId> frontier_;
  // D by rank. Ranks only rise within a cycle, so an entry that has fallen
  // behind is put right when it comes to the top.
  std::priority_queue<RankedSeed, std::vector<RankedSeed>, std::greater<>>
      waiting_;
  int32_t queue_rank_ = -1;
  uint32_t cycle_ = 1;
  size_t updates_in_cycle_ = 0;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SCHEDULE_PARETO_SORTER_H_
