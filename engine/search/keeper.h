#ifndef CEREBRO_ENGINE_SEARCH_KEEPER_H_
#define CEREBRO_ENGINE_SEARCH_KEEPER_H_

#include <cstdint>
#include <string>

#include "absl/functional/function_ref.h"
#include "engine/report/coverage_log.h"
#include "engine/run/runner.h"
#include "engine/search/input_format.h"
#include "engine/search/peers.h"
#include "engine/search/search_log.h"

namespace cerebro {

// Keeps and logs the seeds of a search: in the state, on disk and among the
// peers. It also knows when the search is over.
class Keeper {
 public:
  // Returns the edits that made a new input, for the log.
  using Describe = absl::FunctionRef<std::string(bool has_new_edge)>;

  // All must outlive it. What `format`, if any, says was skipped gets no file.
  Keeper(const Options& options, SearchState& state, Executor& executor,
         Runner& runner, Peers& peers, const InputFormat* format);

  bool HasRunsLeft() {
    if (executor_.needs_attention()) Attend();
    return executor_.runs() < max_runs_;
  }
  bool is_stopped() const { return is_stopped_; }

  // Runs a seed, whatever is left of -runs. Returns whether it was kept.
  bool TrySeed(const std::string& content, const std::string& path);
  // For when no seed has been kept: mutants need something to start from.
  void AddPlaceholderSeed();
  // `find` is a mutant of `parent`, whose run was the last one, and new.
  void Keep(Parent find, Ticks time, SeedId parent, Describe describe);
  // Runs `smaller`, and puts it in the seed's place if it has all its unique
  // features and does not cost far more.
  void Replace(SeedId id, const Parent& smaller);

  void LogEvent(absl::string_view event);
  void LogSchedule(bool always) {
    if (!is_quiet_) log_.Schedule(always);
  }

  uint64_t runs() const { return executor_.runs(); }
  uint64_t finds() const { return finds_; }
  uint64_t edges() const { return edges_; }  // The new ones of those.
  uint64_t last_find_run() const { return last_find_run_; }
  // The time of the watcher's last tick.
  int64_t elapsed_micros() const { return elapsed_micros_; }

 private:
  void Attend();
  void Stop();
  bool WasSkipped() const {
    return format_ != nullptr && format_->WasSkipped();
  }
  void Save(SeedRecord& record);
  SearchState::Change Commit(SeedRecord record);
  void CheckExitConditions(const SearchState::Change& change);
  void LogChange(const SearchState::Change& change, absl::string_view edits);

  const Options& options_;
  SearchState& state_;
  Executor& executor_;
  Runner& runner_;
  Peers& peers_;
  const InputFormat* const format_;
  SearchLog log_{state_};
  const bool is_quiet_ = options_.verbosity == 0 || !peers_.part.writes_log;
  const NewCoverageLog coverage_log_;
  const int64_t start_micros_ = NowMicros();

  uint64_t max_runs_ = peers_.part.max_runs;
  bool is_stopped_ = false;
  int64_t elapsed_micros_ = 0;
  uint64_t next_pulse_ = 2;
  uint64_t finds_ = 0;
  uint64_t edges_ = 0;
  uint64_t last_find_run_ = 0;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SEARCH_KEEPER_H_
