#ifndef CEREBRO_ENGINE_SEARCH_TRIAL_STAGE_H_
#define CEREBRO_ENGINE_SEARCH_TRIAL_STAGE_H_

#include "engine/detect/trials.h"
#include "engine/search/deterministic_stage.h"

namespace cerebro {

// A stage of -detect. It has one look at each seed, and may have other work.
class TrialStage : public DeterministicStage {
 public:
  TrialStage(const Search& search, StageId id, bool needs_hooks = false);

  // It gets more time while the run is young.
  double Need() final;

 protected:
  // As Need(): for the new seeds, and for the other work.
  double SeedsNeed() { return DeterministicStage::Need(); }
  virtual double OtherNeed() = 0;
  // Has a look at new seeds until the slice is over.
  void TrySeeds();
  // A trial is not cut short by the end of the slice, but by that of the run.
  void RunTrials(absl::FunctionRef<void(Trials&)> work);

  TrialMemory& memory;

 private:
  bool has_begun_ = false;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SEARCH_TRIAL_STAGE_H_
