#ifndef CEREBRO_ENGINE_SEARCH_SOLVE_STAGE_H_
#define CEREBRO_ENGINE_SEARCH_SOLVE_STAGE_H_

#include <cstdint>
#include <string>
#include <vector>

#include "engine/base/random.h"
#include "engine/mutate/compare_solver.h"
#include "engine/search/evaluator.h"
#include "engine/search/input_format.h"
#include "engine/search/search_state.h"

namespace cerebro {

// Studies a seed's compares once: colours it, records a run, and tries what
// the solver proposes. It keeps to a share of all runs.
class SolveStage {
 public:
  // With `only_observe` no mutant is run, as a custom mutator must make them
  // all; the stage just feeds LLVMFuzzerMutate. All must outlive the stage.
  SolveStage(const Options& options, bool only_observe, SearchState& state,
             Evaluator& evaluator, Random& random);

  // Call within the seed's turn. Does nothing if the seed has been studied or
  // the stage is over its share.
  void Visit(SeedId seed);

  // Studies `input`, which is the seed or a mutant of it, even if the seed has
  // been studied: a mutant may show the same compares with other operands.
  void Revisit(SeedId seed, absl::string_view input);

  // For a target that decodes its input. `format` must last.
  static void SetFormat(const InputFormat* format);

 private:
  double AffordableShare(SeedId seed) const;
  bool IsWithin(double share) const;
  std::vector<OperandHint> Study(SeedId seed, absl::string_view input);
  uint64_t PathOf(absl::string_view input);  // Runs it.
  std::string ColourSeed(SeedId seed, const std::string& input);
  void TryAttempts(const CompareSolver::Plan& plan, size_t max_attempts,
                   const std::string& input, const std::string& coloured);
  Evaluator::Find Try(std::string mutant, size_t focus, const char* label);
  void FollowIndirectCalls();
  void TryProposals(const std::string& input);

  const Options& options_;
  const bool only_observe_;
  SearchState& state_;
  Evaluator& evaluator_;
  Random& random_;
  CompareSolver solver_;

  uint32_t resume_step_ = 0;  // The seed's solve_step.
  uint64_t runs_spent_ = 0;
  size_t hints_stored_ = 0;
  bool has_new_calls_ = false;
  uint64_t next_graph_update_ = 0;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SEARCH_SOLVE_STAGE_H_
