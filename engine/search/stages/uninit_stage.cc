// -detect=uninit. Runs each new seed with fills, and with time to spare,
// mutants: a short or damaged input leaves memory unwritten with no new edge.

#include "engine/detect/uninit/uninit_finder.h"
#include "engine/search/trial_stage.h"

namespace cerebro {
namespace {

constexpr double kNeedForMutants = 0.25;
constexpr size_t kMutantsPerSlice = 32;
constexpr double kSlowFactor = 8;
constexpr double kLeastSlowTicks = 500'000;  // Over a millisecond.

class UninitStage : public TrialStage {
 public:
  explicit UninitStage(const Search& search)
      : TrialStage(search, StageId::uninit, /*needs_hooks=*/true) {}

  void Run() override {
    if (const TrialMemory::Text* text = memory.refills.Take())
      return Check(memory.TextOf(*text), 0);
    if (SeedsNeed() > 0) return TrySeeds();
    const Subject subject = *slice.Open({slice.Draw()});
    slice.BeginMutants(subject, subject.input.focus);
    // Their plain runs come first, as those switch the hook calls off.
    std::vector<std::string> mutants;
    for (size_t i = 0; i < kMutantsPerSlice && slice.GoesOn(); ++i) {
      const Trace* trace = slice.TryMutant(subject, slice.MakeMutant(subject));
      if (trace != nullptr && trace->accepted && !IsSlow(trace->time))
        mutants.emplace_back(trace->bytes);
    }
    for (const std::string& mutant : mutants) Check(mutant, 0);
  }

 private:
  double OtherNeed() override {
    return memory.refills.has_untaken() ? 1 : kNeedForMutants;
  }

  // A worker that is started afresh does not know what has been tried.
  void Examine(Subject& subject) override {
    const std::string& bytes = subject.input.bytes;
    if (!subject.envelope &&
        memory.Mark(HashOf(TrialMemory::kFilledSeed, ContentHash(bytes))))
      Check(bytes, state.scheduler.Cost(subject.id.seed));
  }

  bool IsSlow(Ticks cost) const {
    return cost > std::max(kSlowFactor * state.scheduler.typical_cost(),
                           kLeastSlowTicks);
  }

  void Check(absl::string_view body, Ticks cost) {
    RunTrials([&](Trials& trials) { FindUninit(trials, body, IsSlow(cost)); });
  }
};

}  // namespace

std::unique_ptr<Stage> MakeUninitStage(const Search& search) {
  return MakeIf<UninitStage>(search.options.Detects(Detector::kUninit), search);
}

}  // namespace cerebro
