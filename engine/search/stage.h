#ifndef CEREBRO_ENGINE_SEARCH_STAGE_H_
#define CEREBRO_ENGINE_SEARCH_STAGE_H_

#include <memory>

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

  // Sets the source up for the turn's parent as it is now.
  void BeginMutants() const {
    mutants.BeginTurn(evaluator.turn().parent(), evaluator.turn().focus(),
                      state.length_limit.value());
  }
};

// One step of each seed's turn. It keeps to a budget of its own, and stops once
// the evaluator cannot run.
class Stage : protected Search {
 public:
  explicit Stage(const Search& search) : Search(search) {}
  virtual ~Stage() = default;

  virtual void Run(const Turn& turn) = 0;
  // `runs` are those of all stages together.
  virtual void OnTurnEnd(const Turn& /*turn*/, uint64_t /*runs*/) {}
};

// In the order of a turn. Each has a file in stages/ that defines its maker.
#define CEREBRO_FOR_EACH_STAGE(X) \
  X(MakeTrimStage)                \
  X(MakeDistanceStage)            \
  X(MakeSolveStage)               \
  X(MakeHavocStage)

#define CEREBRO_DECLARE(make) std::unique_ptr<Stage> make(const Search& search);
CEREBRO_FOR_EACH_STAGE(CEREBRO_DECLARE)
#undef CEREBRO_DECLARE

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SEARCH_STAGE_H_
