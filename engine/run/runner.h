#ifndef CEREBRO_ENGINE_RUN_RUNNER_H_
#define CEREBRO_ENGINE_RUN_RUNNER_H_

#include <algorithm>
#include <cstdint>
#include <memory>

#include "absl/strings/string_view.h"
#include "engine/base/clock.h"
#include "engine/detect/trials.h"
#include "engine/exec/call_patcher.h"
#include "engine/exec/executor.h"
#include "engine/feedback/coverage_map.h"
#include "engine/flags/options.h"
#include "engine/run/probe.h"
#include "engine/schedule/slow_inputs.h"
#include "sancov-hooks/hook_mode.h"
#include "sancov-hooks/watches.h"

namespace cerebro {

// What one run showed. Its references last until the next run.
struct Trace {
  absl::string_view bytes;
  const CoverageMap& coverage;
  const hooks::Watches& watches;
  Ticks time;     // With the engine's work since the last run or Lap().
  bool accepted;  // The target did not return -1.
  bool is_new;    // It hit a feature that was not covered.
};

// Runs an input, scans its counters and checks it for leaks. It alone switches
// the target's hook calls on and off.
class Runner {
 public:
  // With `is_fuzzing`, runs are many and speed matters most: hook calls are
  // patched out, and an input may run twice to save a leak check. A counted
  // clock begins at `start`.
  Runner(const Options& options, Executor& executor, CoverageMap& coverage,
         bool is_fuzzing, Ticks start = 0);

  // With the compare hooks out of the way.
  Trace Run(absl::string_view input, Origin origin) {
    patcher_.RemoveIdleCalls();
    clock_.Count(std::max<Ticks>(expected_, expected_per_byte_ * input.size()) +
                 kCostOfGaugedCall * hooks::watches.gauge.calls);
    return RunInMode(input, base_mode_, origin);
  }
  // For a file's content: also does what its trailer, if any, asks for.
  Trace RunFile(absl::string_view input) {
    return WithTrailer(input, [this](absl::string_view body) {
      return Run(body, Origin::kGiven);
    });
  }
  // Likewise, with `run` for its body. The last scan is that run's.
  Trace WithTrailer(absl::string_view input,
                    absl::FunctionRef<Trace(absl::string_view)> run);
  // For -detect. The last scan is that of the last trial.
  void RunTrials(absl::FunctionRef<void(Trials&)> work);
  // Plainly, with all hook calls in place. If it `observes` for
  // hooks::observations, that takes several times as long.
  Trace RunCounted(absl::string_view input, bool observes = true);
  // Likewise for a mutant, and fills the log.
  const hooks::CompareLog& RunRecorded(absl::string_view input);
  // For a mutant that is to be kept: ends the worker if it fails in a plain
  // run. The caller will make so many `more` of those. The last scan stays.
  void Confirm(absl::string_view input, int more = 0);
  // Confirms it, and runs it once more for its time.
  Trace Measure(absl::string_view input, bool observes);
  // Likewise for a given input, unless its time was counted.
  Ticks Retime(const Trace& first) {
    return clock_.is_counted() ? first.time
                               : RunCounted(first.bytes, false).time;
  }

  // Reads the clock. The next run's time counts from here.
  Ticks Lap() { return now_ = clock_.Now(); }
  Ticks now() const { return now_; }  // As of the last run or Lap().
  // These two are mostly for a counted clock. It takes mutants to cost as much
  // as their parent, or more if they are longer.
  void Expect(Ticks cost, size_t size);
  void Count(Ticks work) { clock_.Count(work); }

  // To be called when the sites in hooks::watches have changed. Their calls
  // stay in place, and each run reports on them.
  void FollowWatches();
  // Has runs fill Watches::gauge for this site, or for none with 0.
  void SetGauged(uintptr_t pc) {
    hooks::watches.gauged = pc;
    FollowWatches();
  }
  // Likewise for Watches::near_gauges, with so many sites at most.
  void SetNear(absl::Span<const uintptr_t> pcs);
  // It hears of every run.
  SlowInputs& slow_inputs() { return slow_inputs_; }

  // Counts each run from now on. It may be null.
  void SetTally(Tally* tally) { tally_ = tally; }

 private:
  static constexpr Ticks kCostOfGaugedCall = 8;

  Trace RunInMode(absl::string_view input, uint8_t mode, Origin origin) {
    if (watch_mode_ != 0) hooks::watches.Reset();
    const Executor::Result result =
        executor_.Run(input, mode | watch_mode_, origin);
    const bool is_new = coverage_.Scan(result.stack_bytes);
    if (tally_ != nullptr)
      tally_->Count(coverage_, is_new || (mode & hooks::kObserve) != 0);
    if ((mode & hooks::kCount) != 0) CountRun(input, mode);
    const Ticks start = now_;
    const Ticks time = Lap() - start;
    slow_inputs_.NoteRun(input.size(), time);
    if (executor_.suspects_leak()) CheckForLeak(is_new);
    return {input, coverage_, hooks::watches, time, result.accepted, is_new};
  }
  Trace RunUnpatched(absl::string_view input, uint8_t mode, Origin origin,
                     bool observes);
  Trials& trials();
  void CountRun(absl::string_view input, uint8_t mode);
  void CheckForLeak(bool is_new);

  Executor& executor_;
  CoverageMap& coverage_;
  const bool is_fuzzing_;
  const uint8_t base_mode_;  // Not 0 if every run needs hook calls.
  uint8_t watch_mode_ = 0;
  CallPatcher patcher_;
  std::unique_ptr<Trials> trials_;
  Tally* tally_ = nullptr;
  SlowInputs slow_inputs_;
  WorkClock clock_;
  Ticks now_ = clock_.Now();
  Ticks expected_ = 0;
  double expected_per_byte_ = 0;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_RUN_RUNNER_H_
