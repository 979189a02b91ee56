#ifndef CEREBRO_ENGINE_SEARCH_STAGE_H_
#define CEREBRO_ENGINE_SEARCH_STAGE_H_

#include <algorithm>
#include <memory>

#include "engine/search/budget.h"
#include "engine/search/evaluator.h"
#include "engine/search/mutant_source.h"

namespace cerebro {

// The parts of a search that its stages work with. All outlive the stages.
struct Search {
  const Options& options;
  SearchState& state;
  Evaluator& evaluator;
  MutantSource& mutants;
  Peers& peers;
  Random& random;

  // How long a mutant of the subject should be at most, for now.
  size_t MutantLimit() const {
    // A climb goes past the limit, and may leave a longer seed.
    const size_t limit = std::max(
        state.length_limit.value(),
        std::min(evaluator.subject().bytes.size(), evaluator.max_size()));
    // The length limit follows the seeds, and not what they inflate to.
    return evaluator.is_in_stream()
               ? std::min(
                     evaluator.max_size(),
                     std::max(
                         limit,
                         2 * evaluator.mender().envelope()->plain().size() +
                             64))
               : limit;
  }

  // Sets the source up for the evaluator's subject as it is now.
  void BeginMutants() const {
    const Parent& subject = evaluator.subject();
    state.sources.layout = &subject.layout;
    mutants.BeginTurn(subject.bytes, subject.focus, MutantLimit());
  }

  // A random mutant of the subject, for Evaluator::TryRandom().
  Mutant MakeMutant() const {
    for (;;) {
      const Mutant mutant = mutants.Make(evaluator.subject().bytes);
      if (evaluator.IsWorthTrying(mutant.bytes, random)) return mutant;
    }
  }

  Find TryMutant() const {
    return evaluator.TryRandom(MakeMutant(), [this](Find find) {
      return mutants.Reward(find == Find::kNewEdge);
    });
  }
};

class Goal;

// A seed's turn, or the part of it that goes to one of its streams.
struct Visit : Turn {
  static constexpr size_t kWhole = SIZE_MAX;

  size_t stream = kWhole;      // In the seed's layout.
  const Goal* goal = nullptr;  // For an aimed turn.
  bool is_thorough = true;     // If not, only stages that serve the aim run.
};

// One step of each visit. It keeps to a budget of its own, and stops once the
// evaluator cannot run.
class Stage : protected Search {
 public:
  explicit Stage(const Search& search) : Search(search) {}
  virtual ~Stage() = default;

  virtual void Run(const Visit& visit) = 0;
  virtual bool serves_aim() const { return false; }
  // `runs` are those of all stages together.
  virtual void OnTurnEnd(const Turn& /*turn*/, uint64_t /*runs*/) {}

 protected:
  // Adding a seed invalidates it.
  Corpus::Study& StudyOf(const Visit& visit) const {
    Corpus::Seed& seed = state.corpus.seed(visit.seed);
    return visit.stream == Visit::kWhole ? seed : seed.streams[visit.stream];
  }

  // Whether a stage that can do without this seed should take it. Its work then
  // goes where the schedule's energy does.
  bool IsDrawn(const Visit& visit) const {
    constexpr size_t kSureEnergy = 256;
    return random.Below(kSureEnergy) < visit.energy;
  }

  // Whether a step that each seed gets once should be taken now. A very slow
  // seed mostly waits for a later turn.
  bool IsAffordable(const Visit& visit) const {
    constexpr double kAffordableCost = 24;
    const double cost = state.scheduler.RelativeCost(visit.seed);
    return cost <= kAffordableCost || !options.tuning.slow_edits ||
           random.Below(1024) * cost < 1024 * kAffordableCost;
  }

  // A factor for a stage's share of the work.
  static double ShareOf(const Visit& visit) {
    return visit.stream == Visit::kWhole ? 1 : 0.25;
  }

  Budget budget_{evaluator};
};

// In the order of a turn. Each has a file in stages/ that defines its maker.
// Those behind havoc come last because a crash ends the turn.
#define CEREBRO_FOR_EACH_STAGE(X) \
  X(read, MakeReadStage)          \
  X(survey, MakeSurveyStage)      \
  X(aim, MakeAimStage)            \
  X(trim, MakeTrimStage)          \
  X(distance, MakeDistanceStage)  \
  X(solve, MakeSolveStage)        \
  X(havoc, MakeHavocStage)        \
  X(sweep, MakeSweepStage)        \
  X(slack, MakeSlackStage)        \
  X(record, MakeRecordStage)      \
  X(restart, MakeRestartStage)

#define CEREBRO_DECLARE(name, make) \
  std::unique_ptr<Stage> make(const Search& search);
CEREBRO_FOR_EACH_STAGE(CEREBRO_DECLARE)
#undef CEREBRO_DECLARE

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SEARCH_STAGE_H_
