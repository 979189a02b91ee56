#ifndef CEREBRO_ENGINE_SEARCH_EVALUATOR_H_
#define CEREBRO_ENGINE_SEARCH_EVALUATOR_H_

#include <cfloat>
#include <cstdint>
#include <optional>
#include <string>

#include "absl/functional/function_ref.h"
#include "engine/report/coverage_log.h"
#include "engine/search/call_estimate.h"
#include "engine/search/input_format.h"
#include "engine/search/mender.h"
#include "engine/search/peers.h"
#include "engine/search/reducer.h"
#include "engine/search/search_log.h"
#include "engine/search/slow_edits.h"
#include "engine/search/tracer.h"
#include "engine/search/work_meter.h"

namespace cerebro {

enum class Find : uint8_t { kNothing, kSmaller, kNewCount, kNewEdge };

// Runs inputs within the run's budget. It keeps and logs those that are new, or
// smaller equals of their parent: in the state, on disk and among the peers.
class Evaluator {
 public:
  // Returns the edits that made a new input, for the log.
  using Describe = absl::FunctionRef<std::string(Find)>;

  // While it lasts, mutants are of `subject` and not of the turn's parent. They
  // are plain text for `envelope`, or with none for the one in use before.
  class Detour {
   public:
    Detour(Evaluator& evaluator, const Parent& subject,
           const Envelope* envelope = nullptr)
        : mender_(evaluator.mender_),
          subject_(mender_.subject()),
          envelope_(mender_.envelope()) {
      mender_.SetSubject(subject, envelope != nullptr ? envelope : envelope_);
    }
    Detour(const Detour&) = delete;
    Detour& operator=(const Detour&) = delete;
    ~Detour() { mender_.SetSubject(subject_, envelope_); }

   private:
    Mender& mender_;
    const Parent& subject_;
    const Envelope* const envelope_;
  };

  // While it lasts, CanRun() is false once the work of so many typical runs is
  // done. Some inputs take a million times as long as others.
  class Deadline {
   public:
    Deadline(Evaluator& evaluator, double runs)
        : evaluator_(evaluator), outer_(evaluator.deadline_) {
      const WorkMeter& meter = evaluator.Measure();
      evaluator.deadline_ =
          std::min(outer_, meter.work() + runs * meter.typical_run());
    }
    Deadline(const Deadline&) = delete;
    Deadline& operator=(const Deadline&) = delete;
    ~Deadline() { evaluator_.deadline_ = outer_; }

   private:
    Evaluator& evaluator_;
    const double outer_;
  };

  // All arguments must outlive the evaluator.
  Evaluator(const Options& options, SearchState& state, Executor& executor,
            Peers& peers);

  // Whether there may be another run.
  bool CanRun() {
    return HasRunsLeft() &&
           (deadline_ == kNoDeadline || meter_.Read() < deadline_);
  }
  bool is_stopped() const { return is_stopped_; }

  // Runs a seed, whatever is left of -runs. Returns whether it was kept.
  bool TrySeed(std::string input, const std::string& path);
  // For when no seed has been kept: mutants need something to start from.
  void AddPlaceholderSeed();

  // While off, mutants are only run. Seeds are kept in any case.
  void SetKeepsFinds(bool keeps) { keeps_finds_ = keeps; }

  // Inputs that it says were skipped are then kept in memory only.
  void SetFormat(const InputFormat* format) { format_ = format; }

  // The inputs tried until EndTurn() are mutants of `seed`.
  void BeginTurn(SeedId seed);
  Reducer& turn() { return reducer_; }
  void EndTurn();

  const Parent& subject() const { return mender_.subject(); }
  bool is_in_stream() const { return mender_.envelope() != nullptr; }
  // How long a mutant of the subject may be.
  size_t max_size() const {
    return is_in_stream() ? StreamCodec::kMaxPlainSize
                          : state_.length_limit.max();
  }

  // Mends a mutant of the subject, which may take several runs. The last scan
  // is then of the mended one.
  Find Try(const Mutant& mutant, Describe describe) {
    is_mended_ = mender_.IsNeeded(mutant);
    if (is_mended_) return TryMended(mutant, describe);
    tried_ = mutant;
    return Judge(Run(mutant.bytes), mutant.bytes, mutant.focus,
                 subject().layout, describe);
  }
  // Whether a random mutant of the subject is worth its likely time. If so, it
  // is to be passed to TryRandom() next.
  bool IsWorthTrying(absl::string_view mutant, Random& random) {
    if (!times_mutants_) return true;
    const double chance = slow_edits_.ChanceOf(subject().bytes, mutant);
    return chance == 1 || random.Below(1024) < 1024 * chance;
  }
  Find TryRandom(const Mutant& mutant, Describe describe) {
    return times_mutants_ ? TryTimed(mutant, describe) : Try(mutant, describe);
  }
  // As Try(), for a variant of the subject that is yet to be held to -max_len
  // and -only_ascii. The patches are applied to `bytes`.
  Find TryPatched(absl::string_view bytes, absl::Span<const Patch> patches,
                  const char* label);
  // The last mutant, mended.
  Parent Tried() const;
  // Runs it again and fills hooks::compare_log. Returns false if it may not.
  bool RecordTried();

  // For runs that only observe, and keep nothing.
  Tracer& tracer() { return tracer_; }
  Mender& mender() { return mender_; }

  void LogEvent(absl::string_view event);
  void LogSchedule(bool always) {
    if (!is_quiet_) log_.Schedule(always);
  }

  uint64_t runs() const { return executor_.runs(); }
  uint64_t finds() const { return finds_; }
  // It is up to date as of the turn's start, or of the last Measure().
  WorkMeter& meter() { return meter_; }
  const WorkMeter& Measure() {
    meter_.Update(runs());
    return meter_;
  }
  // Whether new edges have grown rare.
  bool is_stalled() const {
    constexpr uint64_t kRunsUntilStalled = 4096;
    return runs() - last_new_edge_run_ >= kRunsUntilStalled;
  }
  uint64_t last_new_edge_run() const { return last_new_edge_run_; }
  uint64_t last_find_run() const { return last_find_run_; }
  // The time of the watcher's last tick; the loop itself reads no clock.
  int64_t elapsed_micros() const { return elapsed_micros_; }

 private:
  static constexpr double kNoDeadline = DBL_MAX;

  // A find is kept in good order whatever the deadline.
  bool HasRunsLeft() {
    if (executor_.needs_attention()) Attend();
    return executor_.runs() < max_runs_;
  }
  Tracer::Result Run(absl::string_view input) {
    // As the seed's, and more for a longer input or a longer gauged loop.
    meter_.Estimate(std::max(seed_cost_, cost_per_byte_ * input.size()) +
                    kCostOfGaugedCall * hooks::watches.gauge.calls);
    return executor_.runs() % FrontierWeights::kSamplingInterval == 0
               ? RunAndSample(input)
               : tracer_.Run(input, Origin::kMutant);
  }
  Find Judge(Tracer::Result result, absl::string_view input, size_t focus,
             const Layout& layout, Describe describe) {
    if (!result.accepted || !keeps_finds_) return Find::kNothing;
    if (result.is_new) return Keep(input, focus, layout, describe);
    return &subject() == &reducer_.parent() && reducer_.Offer(input, layout)
               ? Find::kSmaller
               : Find::kNothing;
  }

  void Attend();
  void Stop();
  Find TryMended(const Mutant& mutant, Describe describe);
  Find TryTimed(const Mutant& mutant, Describe describe);
  bool IsAllowed(absl::string_view input) const;
  Tracer::Result RunAndSample(absl::string_view mutant);
  Find Keep(absl::string_view mutant, size_t focus, const Layout& layout,
            Describe describe);
  std::optional<uint64_t> RunForCalls(absl::string_view input,
                                      absl::Span<const Feature> claims);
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
  Peers& peers_;
  const InputFormat* format_ = nullptr;
  Tracer tracer_;
  Reducer reducer_;
  Mender mender_;
  SearchLog log_;
  const bool is_quiet_;
  const NewCoverageLog coverage_log_;
  const int64_t start_micros_;

  static constexpr double kCostOfGaugedCall = 8;
  WorkMeter meter_{options_.runs < 0};
  double seed_cost_ = 0;
  double cost_per_byte_ = 0;

  CallEstimate call_estimate_;
  SlowEdits slow_edits_;
  bool times_mutants_ = false;  // In this turn.

  bool is_mended_ = false;  // If not, the last mutant is `tried_`.
  Mutant tried_ = {};
  std::string patched_;

  uint64_t max_runs_;
  double deadline_ = kNoDeadline;  // In the meter's work.
  bool is_stopped_ = false;
  bool keeps_finds_ = true;
  int64_t elapsed_micros_ = 0;
  uint64_t next_pulse_ = 2;
  uint64_t finds_ = 0;
  uint64_t last_find_run_ = 0;
  uint64_t last_new_edge_run_ = 0;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SEARCH_EVALUATOR_H_
