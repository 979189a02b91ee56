// On a plateau, drops most seeds from the schedule and forgets what they cover.
// Other inputs then claim the same edges, and may lead further. The files stay.

#include <algorithm>

#include "engine/search/stage.h"

namespace cerebro {
namespace {

// A plateau is so many runs without a new edge, in all and for each seed, and
// this part of all runs.
constexpr uint64_t kLeastRuns = 400000;
constexpr uint64_t kLeastRunsPerSeed = 128;
constexpr uint64_t kLeastPart = 4;
constexpr size_t kSeedsPerSurvivor = 8;

class RestartStage : public Stage {
 public:
  using Stage::Stage;

  void Run(const Visit&) override {}

  void OnTurnEnd(const Turn&, uint64_t) override {
    const uint64_t runs = evaluator.runs();
    if (!options.tuning.restarts || options.schedule != Schedule::kCerebro ||
        state.aim != nullptr ||
        runs - std::max(last_restart_, evaluator.last_new_edge_run()) <
            std::max({kLeastRuns, kLeastRunsPerSeed * state.corpus.size(),
                      runs / kLeastPart}))
      return;
    last_restart_ = runs;
    // The earliest seed of the user's is the surest to be valid, so one stays.
    for (SeedId id = 1; id < state.corpus.size(); ++id) {
      const Corpus::Seed& seed = state.corpus.seed(id);
      const bool is_given = seed.depth == 0 && id < kSeedsPerSurvivor;
      // The hooks would not report its distance a second time.
      const bool is_closest = std::any_of(
          seed.claims.begin(), seed.claims.end(), CoverageMap::IsDistance);
      if (!seed.is_pinned && !is_closest && !is_given &&
          !random.OneIn(kSeedsPerSurvivor))
        state.Retire(id);
    }
    ++state.restarts;
  }

 private:
  uint64_t last_restart_ = 0;
};

}  // namespace

std::unique_ptr<Stage> MakeRestartStage(const Search& search) {
  return std::make_unique<RestartStage>(search);
}

}  // namespace cerebro
