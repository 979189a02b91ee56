#include "engine/run/runner.h"

#include <algorithm>

#include "engine/run/fast_paths.h"
#include "sancov-hooks/compare_log.h"
#include "sancov-hooks/observations.h"
#include "sancov-hooks/sites.h"

namespace cerebro {

Runner::Runner(const Options& options, Executor& executor,
               CoverageMap& coverage, bool is_fuzzing, Ticks start)
    : executor_(executor),
      coverage_(coverage),
      is_fuzzing_(is_fuzzing),
      base_mode_(options.use_value_profile != 0 ? hooks::kValueProfile : 0),
      patcher_(is_fuzzing && WhyNoPatching(options) == nullptr),
      clock_(options.runs >= 0, start) {
  // Of constructors and LLVMFuzzerInitialize. The search has scanned those.
  if (!is_fuzzing) coverage.ClearCounters();
  executor.SetLeastStackBytes(CoverageMap::kShallowStackBytes - 1);
  executor.channel().patches_code = patcher_.enabled();
}

Trace Runner::RunCounted(absl::string_view input, bool observes) {
  return RunUnpatched(input, hooks::kCount, Origin::kGiven, observes);
}

// The plain run comes first: it sets up what the target sets up lazily, and a
// failure of its own is no trial's.
Trace Runner::WithTrailer(absl::string_view input,
                          absl::FunctionRef<Trace(absl::string_view)> run) {
  const std::optional<Trailer> trailer = Trailer::Parse(TrailerOf(input));
  if (!trailer) return run(input);
  const std::string copy(input);  // It may be the channel's.
  if (trailer->kind == Trailer::kFastHeap) {
    executor_.RepeatOnFastHeap(copy);
    coverage_.ClearCounters();
  }
  Trace trace = run(BodyOf(copy));
  trace.bytes = input.substr(0, trace.bytes.size());
  if (trailer->kind != Trailer::kFastHeap)
    ReplayTrial(trials(), BodyOf(copy), *trailer);
  coverage_.ClearCounters();
  return trace;
}

void Runner::RunTrials(absl::FunctionRef<void(Trials&)> work) {
  const uint64_t runs = executor_.runs();
  const uint64_t bytes = trials().bytes_run();
  work(trials());
  coverage_.Scan(0);
  clock_.Count(
      std::max<Ticks>(expected_ * (executor_.runs() - runs),
                      expected_per_byte_ * (trials().bytes_run() - bytes)));
  Lap();
}

Trials& Runner::trials() {
  if (trials_ != nullptr) return *trials_;
  trials_ = std::make_unique<Trials>(executor_, [this](bool needs_hooks) {
    needs_hooks ? patcher_.RestoreCalls() : patcher_.RemoveIdleCalls();
  });
  return *trials_;
}

const hooks::CompareLog& Runner::RunRecorded(absl::string_view input) {
  hooks::ResetCompareLog();
  RunUnpatched(input, hooks::kCount | hooks::kRecord, Origin::kMutant,
               /*observes=*/true);
  return hooks::compare_log;
}

void Runner::Confirm(absl::string_view input, int more) {
  for (int runs = more; runs < executor_.policy().confirmations(); ++runs) {
    const Ticks start = Lap();
    executor_.RunAgain(input);
    slow_inputs_.NoteRun(input.size(), Lap() - start);
    coverage_.ClearCounters();
  }
}

Trace Runner::RunUnpatched(absl::string_view input, uint8_t mode, Origin origin,
                           bool observes) {
  patcher_.RestoreCalls();
  hooks::hook_calls = 0;
  if (observes && hooks::observations != nullptr) {
    mode |= hooks::kObserve;
    std::fill_n(hooks::observed_calls, sizeof(hooks::observed_calls), 0);
  }
  Lap();
  return RunInMode(input, mode | base_mode_, origin);
}

// To count a run takes every hook call switched on and off again, which a timed
// search is spared.
Trace Runner::Measure(absl::string_view input, bool observes) {
  const bool counts =
      clock_.is_counted() || (observes && hooks::observations != nullptr);
  Confirm(input, /*more=*/counts ? 1 : 0);
  if (counts) return RunCounted(input, observes);
  Lap();
  return Run(input, Origin::kMutant);
}

// In compares. An edge counts as the fewest hits that its bucket stands for.
void Runner::CountRun(absl::string_view input, uint8_t mode) {
  constexpr Ticks kCostOfCall = 50;
  constexpr size_t kBytesPerTick = 16;
  constexpr Ticks kRunsPerRecord = 16;  // With the reading of its log.
  if (!clock_.is_counted()) return;
  clock_.Count((kCostOfCall + input.size() / kBytesPerTick +
                coverage_.LeastHitCount() + hooks::hook_calls) *
               ((mode & hooks::kRecord) != 0 ? kRunsPerRecord : 1));
}

void Runner::Expect(Ticks cost, size_t size) {
  // Part of a short input's cost is there whatever its size.
  constexpr double kFixedBytes = 32;
  executor_.set_expected_time(expected_ = cost);
  expected_per_byte_ = cost / (size + kFixedBytes);
}

void Runner::FollowWatches() {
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

void Runner::SetNear(absl::Span<const uintptr_t> pcs) {
  if (pcs.empty() && hooks::watches.near_count == 0) return;
  std::copy(pcs.begin(), pcs.end(), hooks::watches.near);
  hooks::watches.near_count = pcs.size();
  FollowWatches();
}

void Runner::CheckForLeak(bool is_new) {
  if (!executor_.IsLeakCheckDue() && !(is_new && is_fuzzing_)) return;
  executor_.CheckForLeak(/*rerun_first=*/is_fuzzing_);
  coverage_.ClearCounters();
}

}  // namespace cerebro
