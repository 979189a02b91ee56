#ifndef CEREBRO_ENGINE_SCHEDULE_SCHEDULER_H_
#define CEREBRO_ENGINE_SCHEDULE_SCHEDULER_H_

#include <cstddef>
#include <cstdint>
#include <deque>
#include <vector>

#include "analyzer/model/program_model.h"
#include "engine/schedule/frontier_weights.h"
#include "engine/schedule/function_set.h"
#include "engine/schedule/pareto_sorter.h"
#include "engine/schedule/potential_table.h"

namespace cerebro {

enum class Schedule {
  kBase,       // In the order found, with AFL's energy.
  kMoo,        // Pareto order.
  kPotential,  // Energy by eq. 11.
  kPaper,      // Both.
  kCerebro,    // Pareto order, and energy by FrontierWeights.
};

// In the order of the enumeration.
inline constexpr const char* kScheduleNames[] = {"base", "moo", "potential",
                                                 "paper", "cerebro"};

// What one run of a seed showed.
struct SeedTrace {
  uint32_t size = 0;
  uint32_t cost = 0;
  uint32_t edges = 0;
  std::vector<FunctionId> functions;  // Rising.
};

struct Turn {
  SeedId seed;
  uint32_t energy;      // The number of mutants.
  uint32_t max_energy;  // Each find doubles the energy, up to this.
};

// Decides which seed to fuzz next and for how long. It reads no clock and
// draws no random numbers.
class Scheduler {
 public:
  struct Options {
    Schedule schedule = Schedule::kCerebro;
    double score_factor = 1;  // s_f of eq. 11.
  };

  struct SeedReport {
    Objectives objectives;
    int32_t rank;
    double potential;
    double score;  // i_s of eq. 11.
    uint64_t runs;
  };

  explicit Scheduler(const Options& options);

  // May be called again as more of the program becomes known; function ids
  // must keep their meaning. Ids beyond the model score nothing.
  void SetProgram(const ProgramModel& program);

  SeedId Add(const SeedTrace& trace, std::vector<Claim> claims, uint32_t depth);

  // For a seed that a smaller one with the same claims has replaced.
  void Update(SeedId seed, const SeedTrace& trace);

  // Gives these seeds an extra turn each, in this order, before the cycle goes
  // on. Only the default schedule heeds it.
  void OpenWith(const std::vector<SeedId>& seeds) {
    opening_.assign(seeds.begin(), seeds.end());
  }

  // There must be a seed.
  Turn Next();

  void NoteRuns(SeedId seed, uint64_t runs);
  void NoteSampledHit(uint32_t edge, uint32_t count = 1) {
    frontier_.NoteSampledHit(edge, count);
  }
  // These two are as in FrontierWeights.
  void SetWorth(uint32_t edge, float worth) { frontier_.SetWorth(edge, worth); }
  double UncoveredBelow(FunctionId id) const {
    return frontier_.UncoveredBelow(id, potentials_);
  }
  bool wants_samples() const { return options_.schedule == Schedule::kCerebro; }

  // Scales the seed's energy from now on, since its mutants waste time: they
  // keep crashing, or are far slower than their counted cost says.
  void Damp(SeedId seed, double factor);
  double Damping(SeedId seed) const { return seeds_[seed].damping; }

  // So many mutants of the seed have taken so long, in any one unit. The
  // default schedule then corrects the seed's counted cost.
  void NoteTime(SeedId seed, uint64_t runs, double time);

  // The default schedule gives it no more turns. Some seed must remain.
  void Retire(SeedId seed);
  bool IsRetired(SeedId seed) const { return seeds_[seed].is_retired; }

  size_t size() const { return seeds_.size(); }
  uint32_t cycle() const;
  ParetoSorter::QueueSizes queue_sizes() const;
  const PotentialTable& potentials() const { return potentials_; }
  const FunctionSet& Functions(SeedId id) const { return seeds_[id].functions; }
  uint64_t Runs(SeedId id) const { return frontier_.Runs(id); }
  uint32_t Cost(SeedId id) const { return seeds_[id].objectives.cost; }
  uint32_t Edges(SeedId id) const { return seeds_[id].objectives.edges; }
  // Against the geometric mean.
  double RelativeCost(SeedId id) const;
  // Whether its mutants take a thousand times as long as a typical seed's.
  bool Crawls(SeedId id) const;
  SeedReport Report(SeedId seed) const;

 private:
  struct Seed {
    Objectives objectives;
    FunctionSet functions;
    uint32_t depth = 0;
    uint32_t handicap = 0;
    bool is_retired = false;
    float speed = 1;  // A power of its cost.
    // Of its recent mutants: their time, and what their counted cost foretold.
    float time = 0;
    float counted = 0;
    float credit = 0;  // Energy that was too little for a turn.
    float damping = 1;
    float weight = 0;  // Its part of weight_sum_.
  };

  bool uses_sorter() const;
  void Hold(Seed& seed, const SeedTrace& trace);
  void Release(const Seed& seed);
  double CombinedScore(const Seed& seed) const;
  void Reweigh(SeedId seed);
  SeedId NextInCycle();
  Turn PaperTurn(SeedId seed);
  Turn FrontierTurn();
  double Speed(const Seed& seed) const;

  const Options options_;
  std::vector<Seed> seeds_;
  PotentialTable potentials_;
  FrontierWeights frontier_;
  ParetoSorter sorter_;

  // For the schedules that take seeds in the order found.
  SeedId next_in_order_ = 0;
  uint32_t cycle_in_order_ = 1;

  std::deque<SeedId> opening_;
  std::deque<SeedId> urgent_;  // Get a turn ahead of the cycle.
  size_t retired_count_ = 0;
  uint64_t turns_ = 0;
  uint64_t next_full_reweigh_ = 0;
  double weight_sum_ = 0;
  double cost_sum_ = 0;
  double log_cost_sum_ = 0;
  double typical_speed_ = 1;  // The geometric mean.
  double edge_sum_ = 0;
  // The logarithm of time over counted cost, as a mean of the recent turns.
  double log_pace_ = 0;
  uint64_t timed_turns_ = 0;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SCHEDULE_SCHEDULER_H_
