// Goes for records that hit counts do not show, once new edges have grown rare:
// how often a loop runs, and how deep the stack goes.

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "engine/search/climber.h"
#include "engine/solve/extrapolation.h"
#include "sancov-hooks/sites.h"

namespace cerebro {
namespace {

constexpr double kShare = 0.04;
constexpr double kRunsPerRecordedRun = 20;
// Pumping a new seed may do the work of this many typical runs.
constexpr double kMaxPumpWork = 256;
constexpr uint32_t kPatience = 96;
constexpr uint32_t kPatienceForDeepest = 1024;

// Past the size of most fixed arrays. A longer loop would only be slow.
constexpr uint64_t kEnoughCalls = 4200;
constexpr uint64_t kEnoughStackBytes = uint64_t{16} << 20;

class RecordStage : public Stage {
 public:
  using Stage::Stage;

  void Run(const Visit& visit) override {
    if (options.tuning.counts && state.scheduler.Runs(visit.seed) == 0 &&
        mutants.allows_byte_edits() && IsAffordable(visit))
      PumpOnce(visit);
    if (!evaluator.is_stalled() || !evaluator.CanRun() ||
        !budget_.Allows(ShareOf(visit) * kShare * budget_.Merit(0)) ||
        !IsDrawn(visit) ||
        evaluator.subject().bytes.size() > evaluator.max_size())
      return;
    const Budget::Charge charge(budget_, kRunsPerRecordedRun);
    state.sources.seed_hints = StudyOf(visit).hints;
    if (random.OneIn(2)) {
      if (options.tuning.depth) Deepen();
    } else if (options.tuning.counts && options.use_cmp != 0) {
      Lengthen();
    }
    BeginMutants();
  }

 private:
  // Twice the repeats are the next bucket of hit counts, with nothing on the
  // way.
  void PumpOnce(const Visit& visit) {
    // The turn's smaller equal may be too short to repeat itself.
    Parent input = visit.stream != Visit::kWhole
                       ? evaluator.subject()
                       : Parent{state.corpus.inputs()[visit.seed],
                                Edit::kNoFocus, StudyOf(visit).layout};
    input.layout.Prune(input.bytes);
    const Evaluator::Detour detour(evaluator, input);
    const Evaluator::Deadline deadline(evaluator, kMaxPumpWork);
    for (const Patch& patch : Pump(input.bytes, MutantLimit())) {
      if (evaluator.CanRun())
        evaluator.TryPatched(input.bytes, {patch}, "1 Pump-");
    }
  }

  // Picks the compare in a loop that has had the fewest climbs.
  void Lengthen() {
    Parent start = evaluator.subject();
    evaluator.TryPatched(start.bytes, {}, "1 Climb-");
    if (!evaluator.RecordTried()) return;
    std::optional<uint32_t> chosen;
    uint32_t fewest = UINT32_MAX;
    for (const hooks::IntegerCompare& compare : hooks::compare_log.integers) {
      if (compare.ordinal == 0 ||
          compare.kind == hooks::IntegerCompare::kSwitch ||
          climbs_[compare.site] >= fewest)
        continue;
      chosen = compare.site;
      fewest = climbs_[compare.site];
    }
    if (!chosen) return;
    ++climbs_[*chosen];
    evaluator.tracer().SetGauged(hooks::sites.Address(*chosen));
    const auto distance = [] {
      return kEnoughCalls - std::min(kEnoughCalls, hooks::watches.gauge.calls);
    };
    Climb(distance, kEnoughCalls, kPatience, start);
    evaluator.tracer().SetGauged(0);
  }

  // Goes on from the deepest input so far, or starts afresh from the subject.
  void Deepen() {
    const bool goes_on =
        !evaluator.is_in_stream() && !deepest_.bytes.empty() && random.OneIn(2);
    Parent start = goes_on ? deepest_ : evaluator.subject();
    const auto distance = [this] {
      return kEnoughStackBytes -
             std::min<uint64_t>(kEnoughStackBytes,
                                evaluator.tracer().stack_bytes());
    };
    evaluator.tracer().SetTracksShallowStack(true);
    const uint64_t left =
        Climb(distance, kEnoughStackBytes,
              goes_on ? kPatienceForDeepest : kPatience, start);
    evaluator.tracer().SetTracksShallowStack(false);
    if (left >= least_depth_left_) return;
    least_depth_left_ = left;
    deepest_ = std::move(start);
  }

  uint64_t Climb(absl::FunctionRef<uint64_t()> distance, uint64_t bottom,
                 uint32_t patience, Parent& holder) {
    return Climber::Climb(
        *this, {.distance = distance, .bottom = bottom, .patience = patience},
        holder);
  }

  absl::flat_hash_map<uint32_t, uint32_t> climbs_;  // By site.
  Parent deepest_;
  uint64_t least_depth_left_ = Climber::kFar;
};

}  // namespace

std::unique_ptr<Stage> MakeRecordStage(const Search& search) {
  return std::make_unique<RecordStage>(search);
}

}  // namespace cerebro
