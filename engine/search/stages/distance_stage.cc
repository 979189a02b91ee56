// Has solving and havoc track how close compares come. That makes runs slower,
// so it waits until new edges have grown rare, and grows rare itself while it
// finds nothing.

#include <algorithm>

#include "engine/search/stage.h"

namespace cerebro {
namespace {

// The share of the time that may go to tracking compare distances, and the
// share up to which a seed that came closer than any other is followed up.
constexpr double kShareForDistance = 0.03;
constexpr double kShareForCloseSeeds = 0.15;
// Tracking makes a run up to this much slower; from this counted cost on, the
// compares outweigh what every run costs.
constexpr double kTrackingSlowdown = 4;
constexpr double kCostForFullSlowdown = 1000;
// A run has stalled after this many runs without a new edge, or after one in
// kStalledFraction of all its runs if that is more.
constexpr uint64_t kRunsUntilStalled = 10000;
constexpr uint64_t kStalledFraction = 16;

class DistanceStage : public Stage {
 public:
  using Stage::Stage;

  void Run(const Visit& visit) override {
    Tracer& tracer = evaluator.tracer();
    // Settles the account of the last visit that tracked.
    if (is_tracking_) {
      const uint64_t runs = tracer.last_tracked_runs();
      runs_spent_ += runs * run_cost_;
      fruitless_runs_ =
          state.corpus.size() > seeds_ ? 0 : fruitless_runs_ + runs;
    }
    is_tracking_ = tracer.can_track_distance() && IsDue(visit.seed);
    tracer.SetTracksDistance(is_tracking_);
    if (!is_tracking_) return;
    seeds_ = state.corpus.size();
    run_cost_ = TrackedRunCost(visit.seed);
  }

 private:
  bool IsDue(SeedId seed) const {
    const uint64_t runs = evaluator.runs();
    if (runs - evaluator.last_new_edge_run() <
        std::max(kRunsUntilStalled, runs / kStalledFraction)) {
      return false;
    }
    const std::vector<Feature>& claims = state.corpus.seed(seed).claims;
    const double share =
        std::any_of(claims.begin(), claims.end(), CoverageMap::IsDistance)
            ? kShareForCloseSeeds
            : kShareForDistance;
    const double patience =
        1 / (1 + static_cast<double>(fruitless_runs_) / kRunsUntilStalled);
    return runs_spent_ < share * patience * runs;
  }

  // In ordinary runs of a typical seed.
  double TrackedRunCost(SeedId seed) const {
    const double share_in_compares =
        std::min(1.0, state.scheduler.Cost(seed) / kCostForFullSlowdown);
    return 1 + (kTrackingSlowdown - 1) * share_in_compares *
                   std::max(1.0, state.scheduler.RelativeCost(seed));
  }

  bool is_tracking_ = false;
  size_t seeds_ = 0;  // These two are of the last visit that tracked.
  double run_cost_ = 0;
  double runs_spent_ = 0;  // Weighted by their cost.
  uint64_t fruitless_runs_ = 0;
};

}  // namespace

std::unique_ptr<Stage> MakeDistanceStage(const Search& search) {
  return std::make_unique<DistanceStage>(search);
}

}  // namespace cerebro
