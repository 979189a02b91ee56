#include "engine/search/tracer.h"

#include <algorithm>

#include "engine/search/fast_paths.h"
#include "sancov-hooks/compare_log.h"
#include "sancov-hooks/observations.h"
#include "sancov-hooks/sites.h"

namespace cerebro {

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
      patcher_(is_fuzzing && WhyNoPatching(options) == nullptr) {
  // Of constructors and LLVMFuzzerInitialize. The search has scanned those.
  if (!is_fuzzing) coverage.ClearCounters();
  SetTracksShallowStack(false);
  executor.channel().patches_code = patcher_.enabled();
}

Tracer::Result Tracer::RunCounted(absl::string_view input, Origin origin,
                                  bool observes) {
  return RunUnpatched(input, hooks::kCount, origin, observes);
}

Tracer::Result Tracer::RunRecorded(absl::string_view input) {
  hooks::ResetCompareLog();
  return RunUnpatched(input, hooks::kCount | hooks::kRecord, Origin::kMutant,
                      /*observes=*/true);
}

void Tracer::Confirm(absl::string_view input, int more) {
  for (int runs = more; runs < executor_.policy().confirmations(); ++runs) {
    executor_.RunAgain(input);
    coverage_.ClearCounters();
  }
}

Tracer::Result Tracer::RunUnpatched(absl::string_view input, uint8_t mode,
                                    Origin origin, bool observes) {
  patcher_.RestoreCalls();
  hooks::hook_calls = 0;
  if (observes && hooks::observations != nullptr) {
    mode |= hooks::kObserve;
    std::fill_n(hooks::observed_calls, sizeof(hooks::observed_calls), 0);
  }
  const Result result = RunInMode(input, mode | base_mode_, origin);
  hook_calls_ = hooks::hook_calls;
  return result;
}

void Tracer::SetModeBits(uint8_t bits, bool are_set) {
  base_mode_ = are_set ? base_mode_ | bits : base_mode_ & ~bits;
  if (are_set) patcher_.RestoreCalls();
}

void Tracer::SetTracksDistance(bool tracks) {
  if (!can_track_distance() || tracks == tracks_distance()) return;
  if (tracks) {
    first_tracked_run_ = executor_.runs();
  } else {
    tracked_runs_ = executor_.runs() - first_tracked_run_;
  }
  SetModeBits(distance_mode_, tracks);
  coverage_.SetScansDistances(tracks);
}

void Tracer::FollowWatches() {
  hooks::Watches& watches = hooks::watches;
  std::vector<uintptr_t> sites(std::begin(watches.checks),
                               std::end(watches.checks));
  sites.push_back(watches.gauged);
  sites.insert(sites.end(), watches.near, watches.near + watches.near_count);
  std::erase(sites, 0);
  watch_mode_ = sites.empty() ? 0 : hooks::kWatch;
  watches.Reindex();
  watches.Reset();
  patcher_.Spare(std::move(sites));
}

void Tracer::SetNear(absl::Span<const uintptr_t> pcs) {
  if (pcs.empty() && hooks::watches.near_count == 0) return;
  std::copy(pcs.begin(), pcs.end(), hooks::watches.near);
  hooks::watches.near_count = pcs.size();
  FollowWatches();
}

void Tracer::CheckForLeak(bool is_new) {
  if (!executor_.IsLeakCheckDue() && !(is_new && is_fuzzing_)) return;
  executor_.CheckForLeak(/*rerun_first=*/is_fuzzing_);
  coverage_.ClearCounters();
}

}  // namespace cerebro
