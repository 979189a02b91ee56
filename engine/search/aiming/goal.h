#ifndef CEREBRO_ENGINE_SEARCH_AIMING_GOAL_H_
#define CEREBRO_ENGINE_SEARCH_AIMING_GOAL_H_

#include <cstdint>
#include <vector>

#include "engine/run/probe.h"
#include "engine/search/stage.h"

namespace cerebro {

// Blocks that aimed turns work at: those of a line, or while no run has reached
// it, the gates in front of it. It knows the seeds that get there.
class Goal {
 public:
  Goal(const Search& search, const std::vector<Spot>& spots, bool is_gate);

  bool is_gate() const { return is_gate_; }
  bool IsHit() const { return probe_.IsHit(search_.state.coverage); }
  // The return addresses of the compares around it, the nearest first.
  const std::vector<uintptr_t>& compares() const { return compares_; }
  uint32_t turns() const { return turns_; }

  // Runs a few seeds to see whether they get there, and picks one that does.
  std::optional<SeedId> PickSeed();
  // For the seed that was picked last.
  void NoteWork(double work) { holders_[picked_].work += work; }

 private:
  struct Holder {
    SeedId seed;
    bool is_claimant;  // It was the first to hit an edge there.
    double work = 0;
  };

  void FindCompares(const std::vector<Spot>& spots);
  bool HasUniqueEdge(SeedId seed) const;
  bool GetsThere(SeedId seed) const;
  // Returns whether that took a run.
  bool Examine(SeedId seed);
  double Promise(const Holder& holder) const;

  const Search search_;
  const bool is_gate_;
  const Probe probe_;
  const std::vector<EdgeId> edges_;
  std::vector<FunctionId> functions_;  // Sorted.
  std::vector<uintptr_t> compares_;

  std::vector<Holder> holders_;
  std::vector<SeedId> unexamined_;  // Of those at the start; the best last.
  SeedId next_new_seed_;
  size_t picked_ = 0;
  uint32_t turns_ = 0;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SEARCH_AIMING_GOAL_H_
