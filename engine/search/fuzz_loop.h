#ifndef CEREBRO_ENGINE_SEARCH_FUZZ_LOOP_H_
#define CEREBRO_ENGINE_SEARCH_FUZZ_LOOP_H_

#include <cstdint>

#include "absl/status/status.h"
#include "engine/base/random.h"
#include "engine/flags/options.h"
#include "engine/fleet/member.h"
#include "engine/search/custom_mutants.h"
#include "engine/search/evaluator.h"
#include "engine/search/search_state.h"
#include "engine/search/solve_stage.h"

namespace cerebro {

// Runs the seeds, then gives seed after seed a turn until the budget is spent.
class FuzzLoop {
 public:
  // All arguments must outlive the loop.
  FuzzLoop(const Options& options, uint64_t random_seed, SearchState& state,
           Executor& executor, FleetMember& link);

  // Fails if there is nothing to guide the fuzzer.
  absl::Status Run();

 private:
  void LoadSeeds();
  bool TryFile(const std::string& path);
  absl::Status EnsureSeed();
  void OpenWithRandomSeeds();
  void TakeTurn();
  void Trim();
  void Havoc(const Turn& turn);
  bool ShouldTrackDistance(const Turn& turn);
  double TrackedRunCost(SeedId seed) const;
  bool IsTurnOverdue(const Turn& turn, int64_t start_micros);
  void GrowLengthLimit();
  void Reload();
  void LogScheduleIfChanged();

  const Options& options_;
  SearchState& state_;
  Executor& executor_;
  FleetMember& link_;
  Random random_;
  Evaluator evaluator_;
  MutantMaker maker_;
  SolveStage solve_stage_;
  const int64_t len_control_;

  uint64_t last_growth_run_ = 0;
  double distance_runs_ = 0;  // Weighted by their cost.
  uint64_t fruitless_distance_runs_ = 0;
  int64_t next_reload_micros_;
  uint32_t logged_cycle_ = 0;
  size_t logged_functions_ = 0;
  size_t logged_edges_ = 0;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SEARCH_FUZZ_LOOP_H_
