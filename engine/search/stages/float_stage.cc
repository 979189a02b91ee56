// Brings the operands of floating-point compares together. They call no hook,
// so a trap reads them.

#include <algorithm>
#include <cmath>

#include "absl/container/flat_hash_map.h"
#include "engine/exec/traps.h"
#include "engine/search/climber.h"

namespace cerebro {
namespace {

constexpr double kShare = 0.03;
constexpr double kFreeCost = 1e7;
constexpr size_t kMaxSites = 128;
constexpr uint32_t kPatience = 64;
constexpr uint32_t kMaxPatience = 1024;
// The first difference is this many units of distance.
constexpr double kResolution = 0x1p44;

class FloatStage : public Stage {
 public:
  using Stage::Stage;

  void Run(const Visit& visit) override {
    if (!options.tuning.float_compares || !evaluator.is_stalled() ||
        !budget_.Allows(ShareOf(visit) * kShare * budget_.Merit(0),
                        kFreeCost / evaluator.meter().per_run()) ||
        !IsDrawn(visit) || !evaluator.CanRun() ||
        evaluator.subject().bytes.size() > evaluator.max_size())
      return;
    const Budget::Charge charge(budget_, 1);
    std::vector<Instruction> sites =
        state.code.SitesIn(state.scheduler.Functions(visit.seed),
                           &KnownCode::Function::float_compares, kMaxSites);
    if (sites.empty() || !evaluator.tracer().CanSetTraps()) return;
    Parent holder = evaluator.subject();
    const std::optional<Traps::Hit> hit = ChooseHit(sites, holder);
    if (!hit) return;
    const Instruction site = sites[hit->site];
    const uint32_t climbs = ++climbs_[site.address];
    const double first = hit->operands[0] - hit->operands[1];
    Traps traps({&site, 1}, 1);
    const auto distance = [&] {
      if (traps.hits().empty()) return Climber::kFar;
      const auto& [a, b] = traps.hits()[0].operands;
      // From either side, since a mutant that crosses may have gone too far.
      const double units = std::abs((a - b) / first) * kResolution;
      return units < 0x1p62 ? static_cast<uint64_t>(units) : Climber::kFar;
    };
    const auto prepare = [&] {
      traps.Arm();
      evaluator.meter().Estimate(Traps::kCostOfHit);
    };
    Climber::Climb(*this,
                   {.distance = distance,
                    .prepare = prepare,
                    .patience = std::min(kMaxPatience, kPatience * climbs)},
                   holder);
    BeginMutants();
  }

 private:
  // Of the compares that the input fails to meet, the one with fewest climbs.
  std::optional<Traps::Hit> ChooseHit(const std::vector<Instruction>& sites,
                                      const Parent& input) {
    Traps traps(sites, 1);
    traps.Arm();
    evaluator.TryPatched(input.bytes, {}, "1 Climb-");
    evaluator.meter().Estimate(Traps::kCostOfHit *
                               (sites.size() / 8.0 + traps.hits().size()));
    std::optional<Traps::Hit> chosen;
    uint32_t fewest = UINT32_MAX;
    for (const Traps::Hit& hit : traps.hits()) {
      const uint32_t climbs = climbs_[sites[hit.site].address];
      if (climbs >= fewest || !std::isnormal(hit.operands[0] - hit.operands[1]))
        continue;
      chosen = hit;
      fewest = climbs;
    }
    return chosen;
  }

  absl::flat_hash_map<uintptr_t, uint32_t> climbs_;  // By address.
};

}  // namespace

std::unique_ptr<Stage> MakeFloatStage(const Search& search) {
  return std::make_unique<FloatStage>(search);
}

}  // namespace cerebro
