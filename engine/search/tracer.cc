#include "engine/search/tracer.h"

#include <unistd.h>

#include "engine/process/process_info.h"
#include "sancov-hooks/compare_log.h"
#include "sancov-hooks/sites.h"

namespace cerebro {

// A debugger keeps its own copy of the byte under each breakpoint.
Tracer::Tracer(const Options& options, Executor& executor,
               CoverageMap& coverage, bool is_fuzzing)
    : executor_(executor),
      coverage_(coverage),
      is_fuzzing_(is_fuzzing),
      distance_mode_(
          options.use_cmp == 0 || options.use_value_profile != 0
              ? 0
              : (options.tuning.distance ? hooks::kBestDistance : 0) |
                    (options.tuning.streaks ? hooks::kBestStreak : 0)),
      base_mode_(options.use_value_profile != 0 ? hooks::kValueProfile : 0),
      patcher_(is_fuzzing && options.patch_hooks != 0 && base_mode_ == 0 &&
               !IsUnderDebugger(getpid())) {
  coverage.ClearCounters();  // Of constructors and LLVMFuzzerInitialize.
  executor.channel().patches_code = patcher_.enabled();
}

Tracer::Result Tracer::RunAndLearn(absl::string_view input) {
  if (needs_patching_ || base_mode_ != 0 || !patcher_.enabled())
    return Run(input);
  needs_patching_ = true;
  return RunInMode(input, hooks::kLearnSites);
}

Tracer::Result Tracer::RunCounted(absl::string_view input) {
  return RunUnpatched(input, hooks::kLearnSites);
}

Tracer::Result Tracer::RunRecorded(absl::string_view input) {
  hooks::ResetCompareLog();
  return RunUnpatched(input, hooks::kLearnSites | hooks::kRecord);
}

Tracer::Result Tracer::RunUnpatched(absl::string_view input, uint8_t mode) {
  patcher_.RestoreCalls();
  needs_patching_ = base_mode_ == 0;
  hooks::hook_calls = 0;
  const Result result = RunInMode(input, mode | base_mode_);
  hook_calls_ = hooks::hook_calls;
  return result;
}

void Tracer::SetTracksDistance(bool tracks) {
  if (!can_track_distance() || tracks == (base_mode_ != 0)) return;
  base_mode_ = tracks ? distance_mode_ : 0;
  coverage_.SetScansDistances(tracks);
  needs_patching_ = !tracks;
  if (tracks) patcher_.RestoreCalls();
}

void Tracer::CheckForLeak(bool is_new) {
  if (!executor_.IsLeakCheckDue() && !(is_new && is_fuzzing_)) return;
  executor_.CheckForLeak(/*rerun_first=*/is_fuzzing_);
  coverage_.ClearCounters();
}

}  // namespace cerebro
