#ifndef CEREBRO_ENGINE_SEARCH_EVALUATOR_H_
#define CEREBRO_ENGINE_SEARCH_EVALUATOR_H_

#include <cstdint>
#include <string>

#include "absl/functional/function_ref.h"
#include "engine/report/coverage_log.h"
#include "engine/search/peers.h"
#include "engine/search/reducer.h"
#include "engine/search/search_log.h"
#include "engine/search/tracer.h"

namespace cerebro {

enum class Find : uint8_t { kNothing, kSmaller, kNewCount, kNewEdge };

// Runs inputs within the run's budget. It keeps and logs those that are new, or
// smaller equals of their parent: in the state, on disk and among the peers.
class Evaluator {
 public:
  // Returns the edits that made a new input, for the log.
  using Describe = absl::FunctionRef<std::string(Find)>;

  // All arguments must outlive the evaluator.
  Evaluator(const Options& options, SearchState& state, Executor& executor,
            Peers& peers);

  // Whether there may be another run.
  bool CanRun() {
    if (executor_.needs_attention()) Attend();
    return executor_.runs() < max_runs_;
  }
  bool is_stopped() const { return is_stopped_; }

  // Runs a seed, whatever is left of -runs. Returns whether it was kept.
  bool TrySeed(std::string input, const std::string& path);
  // For when no seed has been kept: mutants need something to start from.
  void AddPlaceholderSeed();

  // The inputs tried until EndTurn() are mutants of `seed`.
  void BeginTurn(SeedId seed);
  const Reducer& turn() const { return reducer_; }
  void EndTurn();

  // `focus` is where `mutant` differs from its parent.
  Find Try(absl::string_view mutant, size_t focus, Describe describe) {
    const bool is_sampled =
        executor_.runs() % FrontierWeights::kSamplingInterval == 0;
    const Tracer::Result result =
        is_sampled ? RunAndSample(mutant) : tracer_.Run(mutant);
    if (!result.accepted) return Find::kNothing;
    if (result.is_new) return Keep(mutant, focus, describe);
    return reducer_.Offer(mutant) ? Find::kSmaller : Find::kNothing;
  }
  // As Try(), for an input that is yet to be held to -max_len and -only_ascii.
  Find TryFitted(std::string mutant, size_t focus, const char* label);

  // For runs that only observe, and keep nothing.
  Tracer& tracer() { return tracer_; }

  void LogEvent(absl::string_view event);
  void LogSchedule(bool always) {
    if (!is_quiet_) log_.Schedule(always);
  }

  uint64_t runs() const { return executor_.runs(); }
  uint64_t last_new_edge_run() const { return last_new_edge_run_; }
  uint64_t last_find_run() const { return last_find_run_; }
  // The time of the watcher's last tick; the loop itself reads no clock.
  int64_t elapsed_micros() const { return elapsed_micros_; }

 private:
  void Attend();
  void Stop();
  Tracer::Result RunAndSample(absl::string_view mutant);
  Find Keep(absl::string_view mutant, size_t focus, Describe describe);
  void Save(SeedRecord& record);
  SearchState::Change Commit(SeedRecord record);
  void CheckExitConditions(const SearchState::Change& change);
  void LogChange(const SearchState::Change& change, absl::string_view edits);

  const Options& options_;
  SearchState& state_;
  Executor& executor_;
  Peers& peers_;
  Tracer tracer_;
  Reducer reducer_;
  SearchLog log_;
  const bool is_quiet_;
  const NewCoverageLog coverage_log_;
  const int64_t start_micros_;

  uint64_t max_runs_;
  bool is_stopped_ = false;
  int64_t elapsed_micros_ = 0;
  uint64_t next_pulse_ = 2;
  uint64_t last_find_run_ = 0;
  uint64_t last_new_edge_run_ = 0;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SEARCH_EVALUATOR_H_
