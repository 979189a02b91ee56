// -detect=growth. Repeats parts of seeds, and looks at how their cost rises.

#include "engine/detect/growth/growth_finder.h"
#include "engine/search/trial_stage.h"

namespace cerebro {
namespace {

constexpr size_t kDefaultMaxSize = size_t{4} << 20;
constexpr int kPatternsPerSeed = 4;

class GrowthStage : public TrialStage {
 public:
  explicit GrowthStage(const Search& search)
      : TrialStage(search, StageId::growth) {}

  void Run() override {
    if (SeedsNeed() > 0 && random.OneIn(2)) return DeterministicStage::Run();
    const std::vector<SeedId>& given = state.sources.initial;
    Subject subject =
        *slice.Open({!given.empty() && random.OneIn(2) ? random.Pick(given)
                                                       : slice.Draw()});
    Examine(subject);
  }

 private:
  double OtherNeed() override { return 1; }

  void Examine(Subject& subject) override {
    if (subject.envelope || subject.input.bytes.empty()) return;
    RunTrials([&](Trials& trials) {
      const size_t max_size = std::min<size_t>(
          trials.input_capacity(),
          options.max_len > 0 ? options.max_len : kDefaultMaxSize);
      for (int i = 0; i < kPatternsPerSeed && trials.GoesOn(); ++i)
        FindGrowth(trials, Pattern::Choose(subject.input.bytes, random),
                   max_size);
    });
  }
};

}  // namespace

std::unique_ptr<Stage> MakeGrowthStage(const Search& search) {
  if (!search.options.Detects(Detector::kGrowth)) return nullptr;
  if (!search.mutants.allows_byte_edits()) {
    search.peers.trial_memory()->Note(
        "WARNING: -detect=growth is off, as it would break the format that the "
        "custom mutator keeps");
  }
  return MakeIf<GrowthStage>(search.mutants.allows_byte_edits(), search);
}

}  // namespace cerebro
