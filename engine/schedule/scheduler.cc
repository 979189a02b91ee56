#include "engine/schedule/scheduler.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/schedule/power_schedule.h"

namespace cerebro {
namespace {

// -schedule=cerebro keeps the fractions that the paper rounds away. With
// logarithmic complexity most functions score high, so bonuses are cut off by
// distance instead.
constexpr PotentialTable::Options kFinePotential = {.resolution = 256,
                                                    .max_distance = 3};

// Energy is time, counted in typical runs. Turns are short, so that weights are
// fresh and a cycle comes round soon.
constexpr double kMeanFrontierEnergy = 64;
constexpr double kMinFrontierEnergy = 4;
constexpr double kMaxFrontierEnergy = 4096;
// Or seeds that are rejected at once would take over the runs.
constexpr double kMaxRunsPerEnergy = 4;
// The published schedules count mutants, and may take this many times as long.
constexpr double kPaperLeeway = 4;
constexpr float kDebtGrowth = 8;
constexpr float kMinDamping = 1.0F / 1024;

// A slow seed does more, and gets a little more time. A very slow one, such as
// a huge image, gets less.
double TimeFactor(double relative_cost) {
  constexpr double kVerySlow = 48;
  return std::pow(std::clamp(relative_cost, 0.2, kVerySlow), 0.2) /
         std::sqrt(std::max(1.0, relative_cost / kVerySlow));
}

// A seed that many others dominate keeps its turn, but a shorter one.
double RankFactor(int32_t rank) {
  return 1 / std::sqrt(1 + std::log(1.0 + rank));
}

}  // namespace

Scheduler::Scheduler(const Options& options)
    : options_(options), potentials_(CallGraph(), {}) {}

void Scheduler::SetProgram(const ProgramModel& program) {
  potentials_ =
      options_.schedule == Schedule::kCerebro
          ? PotentialTable(
                BuildCallGraph(program, ComplexityScale::kLogarithmic,
                               /*scores_support_code=*/false),
                kFinePotential)
          : PotentialTable(BuildCallGraph(program, ComplexityScale::kLinear),
                           {});
  std::vector<uint32_t> edge_counts;
  edge_counts.reserve(program.functions.size());
  for (const ProgramFunction& function : program.functions) {
    edge_counts.push_back(IsSupportCode(function) ? 0 : function.edge_count);
  }
  frontier_.SetFunctions(std::move(edge_counts));
  for (const Seed& seed : seeds_) {
    seed.functions.ForEach(potentials_.graph().size(), [this](FunctionId id) {
      potentials_.AddHolder(id);
    });
  }
}

SeedId Scheduler::Add(const SeedTrace& trace,
                      std::vector<UniqueFeature> unique_features,
                      uint32_t depth) {
  const SeedId id = seeds_.size();
  Seed& seed = seeds_.emplace_back();
  seed.depth = depth;
  seed.handicap = cycle() - 1;
  seed.objectives.brought_new_edge = std::any_of(
      unique_features.begin(), unique_features.end(),
      [](const UniqueFeature& feature) { return feature.is_new_edge; });
  Hold(seed, trace);
  frontier_.Add(std::move(unique_features));
  if (uses_sorter()) sorter_.Add(seed.objectives);
  if (options_.schedule == Schedule::kCerebro && turns_ > 0) {
    Reweigh(id);
    if (seed.objectives.brought_new_edge) urgent_.push_back(id);
  }
  return id;
}

void Scheduler::Update(SeedId id, const SeedTrace& trace) {
  Seed& seed = seeds_[id];
  Release(seed);
  Hold(seed, trace);
  if (uses_sorter()) sorter_.Update(id, seed.objectives);
}

void Scheduler::Hold(Seed& seed, const SeedTrace& trace) {
  seed.functions = FunctionSet(trace.functions);
  double complexity = 0;
  seed.functions.ForEach(potentials_.graph().size(), [&](FunctionId id) {
    potentials_.AddHolder(id);
    complexity += potentials_.graph().Complexity(id);
  });
  Objectives& objectives = seed.objectives;
  objectives.size = trace.size;
  objectives.cost = std::clamp<uint32_t>(trace.cost, 1, INT32_MAX);
  objectives.edges = trace.edges;
  objectives.complexity = std::lround(complexity);
  cost_sum_ += objectives.cost;
  log_cost_sum_ += std::log(objectives.cost);
  edge_sum_ += objectives.edges;
  typical_cost_ = std::exp(log_cost_sum_ / size());
  log_size_sum_ += std::log(objectives.size + 1.0);
  typical_size_ = std::exp(log_size_sum_ / size());
}

void Scheduler::Release(const Seed& seed) {
  seed.functions.ForEach(potentials_.graph().size(), [this](FunctionId id) {
    potentials_.RemoveHolder(id);
  });
  cost_sum_ -= seed.objectives.cost;
  log_cost_sum_ -= std::log(seed.objectives.cost);
  log_size_sum_ -= std::log(seed.objectives.size + 1.0);
  edge_sum_ -= seed.objectives.edges;
}

Turn Scheduler::Next() {
  const Turn turn = options_.schedule == Schedule::kCerebro
                        ? FrontierTurn()
                        : PaperTurn(NextInCycle());
  ++turns_;
  return turn;
}

SeedId Scheduler::NextInCycle() {
  if (uses_sorter()) return sorter_.Next();
  if (next_in_order_ == size()) {
    next_in_order_ = 0;
    ++cycle_in_order_;
  }
  return next_in_order_++;
}

Turn Scheduler::PaperTurn(SeedId id) {
  Seed& seed = seeds_[id];
  const double score = AflScore(
      {seed.objectives.cost / (cost_sum_ / size()),
       edge_sum_ > 0 ? seed.objectives.edges / (edge_sum_ / size()) : 1,
       seed.depth},
      seed.handicap);
  double factor = seed.damping;
  if (options_.schedule == Schedule::kPotential ||
      options_.schedule == Schedule::kPaper) {
    factor *= PotentialFactor(options_.score_factor, CombinedScore(seed),
                              potentials_.CombinedOverHolders() / size());
  }
  const uint32_t most = EnergyForScore(kMaxAflScore * factor);
  return {id, EnergyForScore(score * factor), most,
          kPaperLeeway * most * typical_cost_};
}

Turn Scheduler::FrontierTurn() {
  // Weights drift as runs are sampled. Renewing them all costs about as much
  // as the turns in between spend on their own.
  if (turns_ >= next_full_reweigh_) {
    for (SeedId id = 0; id < size(); ++id) Reweigh(id);
    next_full_reweigh_ = turns_ + 1 + size() / 2;
  }
  SeedId id = 0;
  // Finds come in bursts, which must not bring the cycle to a halt.
  const bool may_jump_ahead = turns_ % 2 == 1;
  // A seed saves up until it can pay for a run.
  for (size_t passed = 0;; ++passed) {
    if (!may_jump_ahead || urgent_.empty()) {
      id = NextInCycle();
    } else {
      id = urgent_.front();
      urgent_.pop_front();
    }
    Seed& seed = seeds_[id];
    Reweigh(id);
    seed.credit +=
        std::clamp(kMeanFrontierEnergy * PotentialFactor(options_.score_factor,
                                                         seed.weight,
                                                         weight_sum_ / size()),
                   kMinFrontierEnergy, kMaxFrontierEnergy);
    if (seed.credit >= RelativeCost(id) || passed >= size()) break;
  }
  float& credit = seeds_[id].credit;
  const double energy = std::max(1.0F, credit);
  credit = std::min(0.0F, credit);
  const auto runs = static_cast<uint32_t>(kMaxRunsPerEnergy *
                                          std::min(energy, kMaxFrontierEnergy));
  return {id, runs, runs, energy * typical_cost_};
}

void Scheduler::Overdraw(SeedId id, double time) {
  Seed& seed = seeds_[id];
  const float debt = time / typical_cost_;
  seed.credit -= std::min(debt, seed.most_debt);
  if (debt > seed.most_debt) seed.most_debt *= kDebtGrowth;
}

void Scheduler::Reweigh(SeedId id) {
  Seed& seed = seeds_[id];
  weight_sum_ -= seed.weight;
  seed.weight = frontier_.Weight(id, potentials_) * seed.damping *
                TimeFactor(RelativeCost(id)) * RankFactor(sorter_.Rank(id));
  weight_sum_ += seed.weight;
}

double Scheduler::CombinedScore(const Seed& seed) const {
  double score = 0;
  seed.functions.ForEach(potentials_.graph().size(), [&](FunctionId id) {
    score += potentials_.Combined(id);
  });
  return score;
}

void Scheduler::NoteRuns(SeedId seed, uint64_t runs) {
  frontier_.NoteRuns(seed, runs);
}

void Scheduler::Damp(SeedId id, double factor) {
  float& damping = seeds_[id].damping;
  damping = std::clamp<float>(damping * factor, kMinDamping, 1);
}

bool Scheduler::uses_sorter() const {
  return options_.schedule != Schedule::kBase &&
         options_.schedule != Schedule::kPotential;
}

uint32_t Scheduler::cycle() const {
  return uses_sorter() ? sorter_.cycle() : cycle_in_order_;
}

ParetoSorter::QueueSizes Scheduler::queue_sizes() const {
  if (uses_sorter()) return sorter_.queue_sizes();
  return {0, size() - next_in_order_, 0, next_in_order_};
}

Scheduler::SeedReport Scheduler::Report(SeedId id) const {
  const Seed& seed = seeds_[id];
  double potential = 0;
  seed.functions.ForEach(potentials_.graph().size(), [&](FunctionId function) {
    potential += potentials_.Potential(function);
  });
  return {seed.objectives, uses_sorter() ? sorter_.Rank(id) : 0, potential,
          options_.schedule == Schedule::kCerebro
              ? frontier_.Weight(id, potentials_)
              : CombinedScore(seed),
          frontier_.Runs(id)};
}

}  // namespace cerebro
