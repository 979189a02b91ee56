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
  double time;          // It ends early once its runs have cost this much.
  uint32_t done = 0;    // Mutants so far.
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

  SeedId Add(const SeedTrace& trace, std::vector<UniqueFeature> unique_features,
             uint32_t depth);

  // For a seed that a smaller one with the same unique features has replaced.
  void Update(SeedId seed, const SeedTrace& trace);

  // There must be a seed.
  Turn Next();

  void NoteRuns(SeedId seed, uint64_t runs);
  void NoteSampledHit(uint32_t edge, uint32_t count = 1) {
    frontier_.NoteSampledHit(edge, count);
  }
  uint32_t SampledHits(uint32_t edge) const {
    return frontier_.SampledHits(edge);
  }
  bool wants_samples() const { return options_.schedule == Schedule::kCerebro; }

  // Scales the seed's energy from now on, since its mutants keep crashing.
  void Damp(SeedId seed, double factor);
  double Damping(SeedId seed) const { return seeds_[seed].damping; }

  // A turn has gone so far past its time. Under the default schedule, the seed
  // sits out turns until it has earned that.
  void Overdraw(SeedId seed, double time);

  uint64_t turns() const { return turns_; }
  size_t size() const { return seeds_.size(); }
  uint32_t cycle() const;
  ParetoSorter::QueueSizes queue_sizes() const;
  const PotentialTable& potentials() const { return potentials_; }
  const FunctionSet& Functions(SeedId id) const { return seeds_[id].functions; }
  uint64_t Runs(SeedId id) const { return frontier_.Runs(id); }
  uint32_t Cost(SeedId id) const { return seeds_[id].objectives.cost; }
  uint32_t Edges(SeedId id) const { return seeds_[id].objectives.edges; }
  // These two are geometric means.
  double typical_cost() const { return typical_cost_; }
  double typical_size() const { return typical_size_; }
  double RelativeCost(SeedId id) const { return Cost(id) / typical_cost_; }
  // What its energy follows under the default schedule; otherwise 0.
  double Weight(SeedId id) const { return seeds_[id].weight; }
  SeedReport Report(SeedId seed) const;

 private:
  struct Seed {
    Objectives objectives;
    FunctionSet functions;
    uint32_t depth = 0;
    uint32_t handicap = 0;
    float credit = 0;       // In typical runs; below 0 for a debt.
    float most_debt = 512;  // The first slow turn may have been a pause.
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

  const Options options_;
  std::vector<Seed> seeds_;
  PotentialTable potentials_;
  FrontierWeights frontier_;
  ParetoSorter sorter_;

  // For the schedules that take seeds in the order found.
  SeedId next_in_order_ = 0;
  uint32_t cycle_in_order_ = 1;

  std::deque<SeedId> urgent_;  // Get a turn ahead of the cycle.
  uint64_t turns_ = 0;
  uint64_t next_full_reweigh_ = 0;
  double weight_sum_ = 0;
  double cost_sum_ = 0;
  double log_cost_sum_ = 0;
  double typical_cost_ = 1;
  double log_size_sum_ = 0;
  double typical_size_ = 1;
  double edge_sum_ = 0;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SCHEDULE_SCHEDULER_H_
