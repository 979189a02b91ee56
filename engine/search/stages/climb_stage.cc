// Drives a number that hit counts do not show to its limit: how close the
// operands of a compare come, how often a loop runs, or how deep the stack
// goes.

#include "absl/container/flat_hash_map.h"
#include "engine/search/climber.h"
#include "sancov-hooks/sites.h"

namespace cerebro {
namespace {

constexpr uint32_t kPatience = 96;
constexpr uint32_t kPatienceForDeepest = 1024;
// Past the size of most fixed arrays. A longer loop would only be slow.
constexpr uint64_t kEnoughCalls = 4200;
constexpr uint64_t kEnoughStackBytes = uint64_t{16} << 20;

class ClimbStage : public Stage {
 public:
  explicit ClimbStage(const Search& search)
      : Stage(
            search,
            {.prior = 0.04, .floor = 0.25, .runs = 2048, .needs_hooks = true}) {
  }

  void Run() override {
    Subject subject = slice.OpenAny(slice.Draw());
    if (subject.input.bytes.size() > slice.MaxSize(subject)) return;
    if (options.use_cmp == 0 || random.OneIn(3))
      return Deepen(std::move(subject));
    const hooks::CompareLog* log = slice.Record(subject);
    if (log == nullptr) return;
    // The site that has had the fewest climbs; for a count, one in a loop.
    const bool counts = random.OneIn(2);
    const hooks::IntegerCompare* chosen = nullptr;
    uint32_t fewest = UINT32_MAX;
    for (const hooks::IntegerCompare& it : log->integers) {
      if (it.kind == hooks::IntegerCompare::kSwitch ||
          hooks::LooksLikeAddress(it.value) ||
          (counts ? it.ordinal == 0 : it.value == it.other) ||
          climbs_[2 * it.site + counts] > fewest)
        continue;
      chosen = &it;
      fewest = climbs_[2 * it.site + counts];
    }
    if (chosen == nullptr) return;
    ++climbs_[2 * chosen->site + counts];
    const uintptr_t pc = hooks::sites.Address(chosen->site);
    const uint8_t side =
        hooks::SlackOf(chosen->other, chosen->value, chosen->width).side;
    const auto distance = [&](const Trace& trace) {
      const hooks::Gauge& gauge = trace.watches.gauge;
      return counts ? kEnoughCalls - std::min(kEnoughCalls, gauge.calls)
                    : gauge.slack[side];
    };
    slice.runner.SetGauged(pc);
    Climber::Climb(*this,
                   {.distance = distance,
                    .function = counts ? kNoFunction
                                       : state.program.binary().FunctionAt(pc),
                    .bottom = counts ? kEnoughCalls : 0,
                    .patience = kPatience * (1 + std::min(fewest, 8U))},
                   subject);
    slice.runner.SetGauged(0);
  }

 private:
  // Goes on from the deepest input so far, or starts afresh from the subject.
  void Deepen(Subject subject) {
    const bool goes_on = deepest_ && random.OneIn(2);
    if (goes_on) subject = *deepest_;
    const auto distance = [](const Trace& trace) {
      return kEnoughStackBytes -
             std::min<uint64_t>(kEnoughStackBytes, trace.stack_bytes);
    };
    slice.runner.SetTracksShallowStack(true);
    const uint64_t left =
        Climber::Climb(*this,
                       {.distance = distance,
                        .bottom = kEnoughStackBytes,
                        .patience = goes_on ? kPatienceForDeepest : kPatience},
                       subject);
    slice.runner.SetTracksShallowStack(false);
    if (left >= least_depth_left_) return;
    least_depth_left_ = left;
    deepest_ = std::move(subject);
  }

  absl::flat_hash_map<uint32_t, uint32_t> climbs_;  // By site and measure.
  std::optional<Subject> deepest_;
  uint64_t least_depth_left_ = Climber::kFar;
};

}  // namespace

std::unique_ptr<Stage> MakeClimbStage(const Search& search) {
  return MakeIf<ClimbStage>(search.options.tuning.climb, search);
}

}  // namespace cerebro
