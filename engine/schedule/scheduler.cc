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

// Short turns, so that weights are fresh and a cycle comes round soon.
constexpr double kMeanFrontierEnergy = 64;
constexpr double kMinFrontierEnergy = 4;
constexpr double kMaxFrontierEnergy = 4096;
// Energy falls almost in step with cost, so that seeds share time, not runs.
// The cap keeps seeds that are rejected at once from taking over.
constexpr double kCostExponent = -0.8;
constexpr double kMaxSpeedGain = 4;
// Below this speed, as for a huge image, a slower seed gets less time.
constexpr double kVerySlow = 1.0 / 24;
constexpr double kCrawling = 1.0 / 256;

// A turn's time counts this much less after each later one.
constexpr double kTimeFading = 0.8;
constexpr uint64_t kTurnsInPace = 1024;

constexpr float kMinDamping = 1.0F / 1024;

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

SeedId Scheduler::Add(const SeedTrace& trace, std::vector<Claim> claims,
                      uint32_t depth) {
  const SeedId id = seeds_.size();
  Seed& seed = seeds_.emplace_back();
  seed.depth = depth;
  seed.handicap = cycle() - 1;
  seed.objectives.brought_new_edge =
      std::any_of(claims.begin(), claims.end(),
                  [](const Claim& claim) { return claim.is_new_edge; });
  Hold(seed, trace);
  const bool is_urgent = std::any_of(
      claims.begin(), claims.end(),
      [](const Claim& claim) { return claim.is_new_edge || claim.is_closest; });
  frontier_.Add(std::move(claims));
  if (uses_sorter()) sorter_.Add(seed.objectives);
  if (options_.schedule == Schedule::kCerebro && turns_ > 0) {
    Reweigh(id);
    if (is_urgent) urgent_.push_back(id);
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
  seed.speed = std::pow(objectives.cost, kCostExponent);
  typical_speed_ = std::exp(kCostExponent * log_cost_sum_ / size());
}

void Scheduler::Release(const Seed& seed) {
  seed.functions.ForEach(potentials_.graph().size(), [this](FunctionId id) {
    potentials_.RemoveHolder(id);
  });
  cost_sum_ -= seed.objectives.cost;
  log_cost_sum_ -= std::log(seed.objectives.cost);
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
  return {id, EnergyForScore(score * factor),
          EnergyForScore(kMaxAflScore * factor)};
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
  std::deque<SeedId>& ahead =
      urgent_.empty() || turns_ % 2 == 0 ? opening_ : urgent_;
  double energy = 0;
  // A seed whose mutants are very slow saves up for its turn.
  for (size_t passed = 0;; ++passed) {
    if (ahead.empty()) {
      id = NextInCycle();
    } else {
      id = ahead.front();
      ahead.pop_front();
    }
    Seed& seed = seeds_[id];
    if (seed.is_retired) continue;
    Reweigh(id);
    energy = kMeanFrontierEnergy *
             PotentialFactor(options_.score_factor, seed.weight,
                             weight_sum_ / (size() - retired_count_));
    seed.credit += energy;
    if (seed.time == 0 || seed.credit >= kMinFrontierEnergy || passed >= size())
      break;
  }
  seeds_[id].credit = 0;
  const auto bounded = [](double runs) -> uint32_t {
    return std::clamp(runs, kMinFrontierEnergy, kMaxFrontierEnergy);
  };
  return {id, bounded(energy), bounded(energy)};
}

double Scheduler::Speed(const Seed& seed) const {
  if (seed.time == 0) return seed.speed;
  return seed.speed *
         std::exp(kCostExponent *
                  (std::log(double{seed.time} / seed.counted) - log_pace_));
}

void Scheduler::NoteTime(SeedId id, uint64_t runs, double time) {
  Seed& seed = seeds_[id];
  if (runs == 0 || time <= 0) return;
  const double counted = static_cast<double>(runs) * seed.objectives.cost;
  seed.time = kTimeFading * seed.time + time;
  seed.counted = kTimeFading * seed.counted + counted;
  log_pace_ += (std::log(time / counted) - log_pace_) /
               std::min(++timed_turns_, kTurnsInPace);
}

void Scheduler::Reweigh(SeedId id) {
  Seed& seed = seeds_[id];
  if (seed.is_retired) return;
  weight_sum_ -= seed.weight;
  const double speed = Speed(seed) / typical_speed_;
  seed.weight = frontier_.Weight(id, potentials_) * seed.damping *
                std::min(kMaxSpeedGain, speed) *
                std::sqrt(std::min(1.0, speed / kVerySlow)) *
                RankFactor(sorter_.Rank(id));
  weight_sum_ += seed.weight;
}

double Scheduler::RelativeCost(SeedId id) const {
  return Cost(id) / std::exp(log_cost_sum_ / size());
}

bool Scheduler::Crawls(SeedId id) const {
  return Speed(seeds_[id]) < kCrawling * typical_speed_;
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

void Scheduler::Retire(SeedId id) {
  Seed& seed = seeds_[id];
  if (std::exchange(seed.is_retired, true)) return;
  ++retired_count_;
  weight_sum_ -= std::exchange(seed.weight, 0);
  frontier_.Retire(id);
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
