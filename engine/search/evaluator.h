#ifndef CEREBRO_ENGINE_SEARCH_EVALUATOR_H_
#define CEREBRO_ENGINE_SEARCH_EVALUATOR_H_

#include <cstddef>
#include <cstdint>
#include <string>

#include "absl/strings/string_view.h"
#include "engine/flags/options.h"
#include "engine/fleet/member.h"
#include "engine/report/coverage_log.h"
#include "engine/search/search_state.h"
#include "engine/search/tracer.h"

namespace cerebro {

// Runs inputs within the run's budget, and keeps those that are new or that
// are smaller equals of their parent: in the campaign, on disk, in the fleet.
class Evaluator {
 public:
  enum class Find : uint8_t { kNothing, kSmaller, kNewCount, kNewEdge };

  // All arguments must outlive the evaluator.
  Evaluator(const Options& options, SearchState& state, Executor& executor,
            FleetMember& link);

  // Whether there may be another run.
  bool CanRun() {
    if (executor_.needs_attention()) Attend();
    return executor_.runs() < max_runs_;
  }
  bool is_stopped() const { return is_stopped_; }
  void Stop();

  // Runs a seed, whatever is left of -runs. Returns whether it was kept.
  bool TrySeed(std::string input, const std::string& path);
  // For when no seed has been kept: mutants need something to start from.
  void AddPlaceholderSeed();

  // The inputs tried until EndTurn() are mutants of `parent`.
  void BeginTurn(SeedId parent);
  // The parent, or the smallest equal found in this turn.
  const std::string& parent() const { return parent_; }
  bool can_reduce() const { return reducible_size_ > 0; }
  size_t parent_focus() const { return parent_focus_; }

  // `focus` is where `mutant` differs from its parent. After a new input,
  // call LogFind().
  Find Try(absl::string_view mutant, size_t focus) {
    const bool is_sampled =
        executor_.runs() % FrontierWeights::kSamplingInterval == 0;
    const Tracer::Result result =
        is_sampled ? RunAndSample(mutant) : tracer_.Run(mutant);
    if (!result.accepted) return Find::kNothing;
    if (result.is_new) return Keep(mutant, focus);
    return mutant.size() < reducible_size_ ? TryToReduce(mutant)
                                           : Find::kNothing;
  }

  void EndTurn();

  void LogFind(absl::string_view edits);
  void LogProgress(absl::string_view event);

  Tracer& tracer() { return tracer_; }
  FleetMember& link() { return link_; }
  uint64_t runs() const { return executor_.runs(); }
  uint64_t last_new_edge_run() const { return last_new_edge_run_; }
  uint64_t last_find_run() const { return last_find_run_; }
  // The time of the watcher's last tick; the loop itself reads no clock.
  int64_t elapsed_micros() const { return elapsed_micros_; }
  bool is_quiet() const { return is_quiet_; }

 private:
  void Attend();
  Tracer::Result RunAndSample(absl::string_view mutant);
  Find Keep(absl::string_view mutant, size_t focus);
  Find TryToReduce(absl::string_view mutant);
  bool HitsParentsClaims() const;
  SearchState::Change Commit(SeedRecord record);
  void CheckExitConditions(absl::string_view input,
                           const SearchState::Change& change);
  void LogChange(absl::string_view event, size_t size, absl::string_view edits);

  const Options& options_;
  SearchState& state_;
  Executor& executor_;
  FleetMember& link_;
  Tracer tracer_;
  const bool is_quiet_;
  const NewCoverageLog coverage_log_;
  const int64_t start_micros_;

  uint64_t max_runs_;
  bool is_stopped_ = false;
  int64_t elapsed_micros_ = 0;
  uint64_t next_pulse_ = 2;
  uint64_t last_find_run_ = 0;
  uint64_t last_new_edge_run_ = 0;
  size_t last_find_size_ = 0;

  SeedId parent_id_ = 0;
  std::string parent_;
  size_t parent_focus_ = 0;
  size_t reducible_size_ = 0;  // A mutant below it may replace the parent.
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SEARCH_EVALUATOR_H_
