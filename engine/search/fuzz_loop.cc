#include "engine/search/fuzz_loop.h"

#include <algorithm>
#include <cfloat>
#include <optional>
#include <utility>

#include "engine/base/status_macros.h"
#include "engine/exec/crash_handlers.h"
#include "engine/run/fast_paths.h"
#include "engine/search/seed_loader.h"

namespace cerebro {
namespace {

// The stages, the runs of seed files, and the time from a worker's last slice
// to its successor.
#define CEREBRO_NAME(name, make) #name,
constexpr absl::string_view kAccounts[] = {
    CEREBRO_FOR_EACH_STAGE(CEREBRO_NAME) "load", "recovery"};
#undef CEREBRO_NAME
constexpr size_t kLoad = std::size(kAccounts) - 2;
constexpr size_t kRecovery = kLoad + 1;
static_assert(std::size(kAccounts) <= StageCounts().size());

constexpr double kWorthOfFind = 0.02;  // In edges, beside its new ones.
// An idle stage may catch up on its share of so many typical runs.
constexpr double kRunsRemembered = 16384;
// Switching all hook calls on and off again takes this long for each covered
// edge. The stages that need them then rest many times as long.
constexpr Ticks kSwitchPerEdge = 40;
constexpr Ticks kRestPerSwitch = 50;
constexpr double kLeastRunsPerCrash = 256;  // A counted clock sees none.
// A worker that soon dies does not pay for them.
constexpr uint64_t kRunsUntilStartUpStrings = 2048;

// The workers of a fleet differ in the time that they give to covered code.
constexpr double kBugFactors[] = {1, 4, 0.25, 2};

// Gives the stages their slices, and keeps their accounts.
class StageScheduler : private Search {
 public:
  StageScheduler(const Search& search, StageCounts& counts)
      : Search(search), counts_(counts) {
#define CEREBRO_ADD(name, make) stages_.push_back(make(search));
    CEREBRO_FOR_EACH_STAGE(CEREBRO_ADD)
#undef CEREBRO_ADD
    for (size_t i = 0; i < std::size(kAccounts); ++i)
      kAccounts[i].copy(counts[i].label.data(), counts[i].label.size());
    const Peers::Handover& last = peers.handover();
    if (last.start_micros == 0) return;
    // The stage that a worker died in pays for that.
    std::copy_n(last.arms.begin(), shares_.arms.size(), shares_.arms.begin());
    shares_.Charge(
        last.arm,
        std::max<double>(start_ - last.start,
                         kLeastRunsPerCrash * state.scheduler.typical_cost()));
    counts[kRecovery].seconds += 1e-6 * (micros_ - last.start_micros);
  }

  // Deterministic stages start with all that they may be owed, and others a
  // slice in debt.
  void OnSeedsLoaded() {
    for (size_t i = 0; i < kLoad && peers.handover().start_micros == 0; ++i) {
      if (stages_[i] == nullptr) continue;
      const Stage::Terms& terms = stages_[i]->terms;
      shares_.arms[i] = {terms.floor,
                         stages_[i]->is_deterministic()
                             ? -DBL_MAX
                             : terms.runs * state.scheduler.typical_cost()};
    }
    is_loading_ = false;
  }

  // Returns false, having done nothing, if it is the turn of a seed file.
  bool Step() {
    // Stages that need hooks run together, while any of them is owed time.
    bool stays_hooked = false;
    for (size_t i = 0; i < kLoad && is_hooked_; ++i) {
      stays_hooked |= stages_[i] != nullptr && stages_[i]->terms.needs_hooks &&
                      shares_.arms[i].debt < 0 && Prior(i, true) > 0;
    }
    const size_t arm =
        shares_.Next([&](size_t i) { return Prior(i, stays_hooked); },
                     kRunsRemembered * state.scheduler.typical_cost());
    if (arm == kLoad) return false;
    Stage& stage = *stages_[arm];
    const Ticks switching = kSwitchPerEdge * state.coverage.covered_edges();
    if (std::exchange(is_hooked_, stage.terms.needs_hooks) != is_hooked_) {
      if (is_hooked_) shares_.arms[arm].debt += switching;
      rest_end_ = is_hooked_ ? 0 : start_ + kRestPerSwitch * switching;
    }
    if (!is_loading_) HandOver(arm);
    slice.Begin(stage.terms.runs);
    stage.Run();
    const double reward = slice.End();
    peers.OnSliceEnd(state);
    Charge(arm, reward);
    return true;
  }

  // All since the last call was this account's.
  void Charge(size_t account, double reward = 0) {
    const StageCount now = {
        {}, 0, slice.keeper.runs(), slice.keeper.finds(), slice.keeper.edges()};
    const StageCount last = std::exchange(totals_, now);
    const int64_t micros = std::exchange(micros_, NowMicros());
    const Ticks start = std::exchange(start_, slice.runner.Lap());
    StageCount& count = counts_[account];
    count.seconds += 1e-6 * (micros_ - micros);
    count.runs += now.runs - last.runs;
    count.finds += now.finds - last.finds;
    count.edges += now.edges - last.edges;
    shares_.Charge(
        account,
        std::max<double>(start_ - start, state.scheduler.typical_cost()),
        reward + (now.edges - last.edges) +
            kWorthOfFind * (now.finds - last.finds));
  }

 private:
  double Prior(size_t arm, bool stays_hooked) const {
    // The seed files get as much time as the aim.
    if (arm == kLoad)
      return is_loading_ && !stays_hooked
                 ? stages_[static_cast<int>(StageId::aim)]->terms.prior
                 : 0;
    Stage* const stage = stages_[arm].get();
    if (stage == nullptr || (is_loading_ && !stage->terms.serves_aim) ||
        (stage->terms.needs_hooks ? start_ < rest_end_ : stays_hooked))
      return 0;
    return stage->terms.prior * stage->Need() *
           (stage->terms.seeks_bugs ? bug_factor_ : 1);
  }

  void HandOver(uint32_t arm) const {
    Peers::Handover& handover = peers.handover();
    std::copy(shares_.arms.begin(), shares_.arms.end(), handover.arms.begin());
    handover.arm = arm;
    handover.start = start_;
    handover.start_micros = micros_;
  }

  std::vector<std::unique_ptr<Stage>> stages_;
  StrideScheduler shares_{kLoad + 1};
  StageCounts& counts_;
  const double bug_factor_ =
      kBugFactors[peers.part.index % std::size(kBugFactors)];
  bool is_loading_ = true;
  bool is_hooked_ = false;
  Ticks rest_end_ = 0;
  // As of the last Charge().
  StageCount totals_ = {};
  Ticks start_ = slice.runner.Lap();
  int64_t micros_ = NowMicros();
};

}  // namespace

absl::Status RunFuzzLoop(const Options& options, SearchState& state,
                         Executor& executor, Peers& peers,
                         const InputFormat* format) {
  Random random(peers.part.random_seed);
  state.coverage.Scan(0);  // Of constructors and LLVMFuzzerInitialize.
  state.NoteStartUp();
  state.length_limit.Cap(executor.channel().inputs.capacity());
  if (format != nullptr) {
    for (const std::string& token : format->tokens())
      state.sources.dictionary.Add(Dictionary::kUser, token);
  }
  Runner runner(options, executor, state.coverage, /*is_fuzzing=*/true,
                peers.handover().start);
  Keeper keeper(options, state, executor, runner, peers, format);
  MutantSource mutants(options, random, state.sources, executor, state.coverage,
                       format);
  Slice slice(options, random, state, runner, keeper, mutants, peers);
  const Search search = {options, state, slice, mutants, peers, random};
  StageScheduler stages(search, executor.channel().stages);
  std::optional<Tally> tally;
  std::optional<fuzzer::LastWords> last_words;
  if (state.aim != nullptr && !state.aim->places.empty()) {
    runner.SetTally(
        &tally.emplace(state.program.binary(), *state.aim, peers.line_runs()));
    // The run that fails has run its lines too.
    last_words.emplace([&] {
      state.coverage.Scan(0);
      tally->Count(state.coverage, /*is_notable=*/true);
    });
  }

  if (!options.base_fuzzer.empty()) slice.candidates = peers.candidates();
  if (tally && state.aim->unplaced.empty()) slice.wanted = &*tally;

  // A large corpus takes long to load. What looks new until then may not be.
  SeedLoader loader(search, executor.channel());
  slice.keeps_finds = false;
  CEREBRO_RETURN_IF_ERROR(loader.Load([&] {
    if (!tally || state.corpus.size() == 0) return;
    stages.Charge(kLoad);
    while (keeper.HasRunsLeft() && stages.Step()) continue;
  }));
  stages.Charge(kLoad);
  stages.OnSeedsLoaded();
  slice.keeps_finds = true;
  AllowFastPaths(executor, Mix(peers.part.random_seed, 0x9E3779B97F4A7C15),
                 peers.part.writes_log);
  keeper.LogEvent("INITED");

  for (uint64_t last_growth_run = 0; keeper.HasRunsLeft();) {
    if (keeper.runs() >= kRunsUntilStartUpStrings) state.LearnStartUpStrings();
    stages.Step();
    keeper.LogSchedule(/*always=*/false);
    const uint64_t fruitless =
        keeper.runs() - std::max(last_growth_run, keeper.last_find_run());
    last_growth_run = keeper.runs() - state.length_limit.Grow(fruitless);
    if (loader.ReloadIfDue()) stages.Charge(kLoad);
  }
  if ((executor.channel().attention & kStopRequested) == 0) {
    keeper.LogSchedule(/*always=*/true);
    keeper.LogEvent("DONE");
  }
  return absl::OkStatus();
}

}  // namespace cerebro
