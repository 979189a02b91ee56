#ifndef CEREBRO_ENGINE_SEARCH_TRACER_H_
#define CEREBRO_ENGINE_SEARCH_TRACER_H_

#include <cstdint>

#include "absl/strings/string_view.h"
#include "engine/exec/call_patcher.h"
#include "engine/exec/executor.h"
#include "engine/feedback/coverage_map.h"
#include "engine/flags/options.h"
#include "engine/search/aiming/probe.h"
#include "sancov-hooks/hook_mode.h"
#include "sancov-hooks/watches.h"

namespace cerebro {

// Runs an input, scans its counters and checks it for leaks.
class Tracer {
 public:
  struct Result {
    bool accepted;
    bool is_new;  // It hit a feature that is not covered.
  };

  // With `is_fuzzing`, runs are many and speed matters most: hook calls are
  // patched out, and an input may run twice to save a leak check.
  Tracer(const Options& options, Executor& executor, CoverageMap& coverage,
         bool is_fuzzing);

  // With the compare hooks out of the way.
  Result Run(absl::string_view input, Origin origin) {
    patcher_.RemoveIdleCalls();
    return RunInMode(input, base_mode_, origin);
  }

  // With all hook calls in place, so that hook_calls() counts them. To observe
  // for hooks::observations as well takes several times as long.
  Result RunCounted(absl::string_view input, Origin origin,
                    bool observes = true);
  // As RunCounted() of a mutant, and fills hooks::compare_log.
  Result RunRecorded(absl::string_view input);
  // For a mutant that is to be kept: ends the worker if it fails in a plain
  // run. The caller will make so many `more` of those. The last scan stays.
  void Confirm(absl::string_view input, int more = 0);

  // While on, a run is also new if it brings a compare that has never held
  // closer than any run before. That needs the hook calls of all those.
  void SetTracksDistance(bool tracks);
  // How many runs it was on for, the last time.
  uint64_t last_tracked_runs() const { return tracked_runs_; }
  bool can_track_distance() const { return distance_mode_ != 0; }
  bool tracks_distance() const { return (base_mode_ & distance_mode_) != 0; }

  bool needs_hook_calls() const { return base_mode_ != 0; }

  // While on, runs fill hooks::tightened. That needs hook calls too.
  void SetTracksSlack(bool tracks) { SetModeBits(hooks::kSlack, tracks); }

  // While off, stack_bytes() is exact only where the depth is a feature.
  void SetTracksShallowStack(bool tracks) {
    executor_.SetLeastStackBytes(tracks ? 0
                                        : CoverageMap::kShallowStackBytes - 1);
  }

  // To be called when the sites in hooks::watches have changed. Their calls
  // stay in place, and each run reports on them.
  void FollowWatches();
  // Has runs fill hooks::watches.gauge for this site, or for none with 0.
  void SetGauged(uintptr_t pc) {
    hooks::watches.gauged = pc;
    FollowWatches();
  }
  // Likewise for hooks::watches.near_gauges, with so many sites at most.
  void SetNear(absl::Span<const uintptr_t> pcs);

  // Counts each run from now on. It may be null.
  void SetTally(Tally* tally) { tally_ = tally; }

  uint64_t hook_calls() const { return hook_calls_; }
  size_t stack_bytes() const { return stack_bytes_; }

 private:
  Result RunInMode(absl::string_view input, uint8_t mode, Origin origin) {
    if (watch_mode_ != 0) hooks::watches.Reset();
    const Executor::Result result =
        executor_.Run(input, mode | watch_mode_, origin);
    stack_bytes_ = result.stack_bytes;
    const bool is_new = coverage_.Scan(result.stack_bytes);
    if (tally_ != nullptr)
      tally_->Count(coverage_, is_new || (mode & hooks::kObserve) != 0);
    if (executor_.suspects_leak()) CheckForLeak(is_new);
    return {result.accepted, is_new};
  }
  Result RunUnpatched(absl::string_view input, uint8_t mode, Origin origin,
                      bool observes);
  void SetModeBits(uint8_t bits, bool are_set);
  void CheckForLeak(bool is_new);

  Executor& executor_;
  CoverageMap& coverage_;
  const bool is_fuzzing_;
  const uint8_t distance_mode_;  // 0 if it cannot be tracked.
  uint8_t base_mode_;            // Not 0 while every run needs hook calls.
  uint8_t watch_mode_ = 0;
  CallPatcher patcher_;
  Tally* tally_ = nullptr;
  uint64_t hook_calls_ = 0;
  uint64_t first_tracked_run_ = 0;
  uint64_t tracked_runs_ = 0;
  size_t stack_bytes_ = 0;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SEARCH_TRACER_H_
