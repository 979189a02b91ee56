// Brings the operands of a compare together. A bound that is off by one fails
// at one value only, long after its line is covered.

#include "absl/container/flat_hash_map.h"
#include "engine/search/climber.h"
#include "sancov-hooks/sites.h"

namespace cerebro {
namespace {

// It grows with each climb at a site, up to so many times.
constexpr uint32_t kPatience = 96;
constexpr uint32_t kMaxRounds = 8;

class ClimbStage : public Stage {
 public:
  explicit ClimbStage(const Search& search)
      : Stage(search, {.prior = 0.03,
                       .floor = 0.25,
                       .runs = 2048,
                       .needs_hooks = true,
                       .seeks_bugs = true}) {}

  // At the last of the seed's compares that have had the fewest climbs.
  void Run() override {
    Subject subject = slice.OpenAny(slice.Draw());
    const hooks::CompareLog* log = slice.Record(subject);
    if (log == nullptr) return;
    const hooks::IntegerCompare* chosen = nullptr;
    uint32_t fewest = UINT32_MAX;
    for (const hooks::IntegerCompare& it : log->integers) {
      if (it.kind == hooks::IntegerCompare::kSwitch || it.value == it.other ||
          hooks::LooksLikeAddress(it.value) || climbs_[it.site] > fewest)
        continue;
      chosen = &it;
      fewest = climbs_[it.site];
    }
    if (chosen == nullptr) return;
    const uintptr_t pc = hooks::sites.Address(chosen->site);
    const uint8_t side =
        hooks::SlackOf(chosen->other, chosen->value, chosen->width).side;
    slice.runner.SetGauged(pc);
    Climb(
        *this, [&](const Trace& it) { return it.watches.gauge.slack[side]; },
        state.program.binary().FunctionAt(pc),
        kPatience * std::min(++climbs_[chosen->site], kMaxRounds), subject);
    slice.runner.SetGauged(0);
  }

 private:
  absl::flat_hash_map<uint32_t, uint32_t> climbs_;  // By site.
};

}  // namespace

std::unique_ptr<Stage> MakeClimbStage(const Search& search) {
  return MakeIf<ClimbStage>(
      search.options.tuning.climb && search.options.use_cmp != 0, search);
}

}  // namespace cerebro
