#include "engine/search/trial_stage.h"

#include <algorithm>
#include <utility>

namespace cerebro {
namespace {

// Of each, by how many are on.
constexpr double kTickets[] = {0, 0.5, 0.12, 0.06};
constexpr double kTicketsWhileYoung = 1.1;  // Of all.
// So that their share stays as it is beside the aim's many tickets.
constexpr double kNeedWithAim = 8;
constexpr Ticks kYouth = 15'000'000'000;  // Some 45 seconds.

}  // namespace

TrialStage::TrialStage(const Search& search, StageId id, bool needs_hooks)
    : DeterministicStage(search, id,
                         {.prior = kTickets[search.options.detectors.size()],
                          .floor = 1,
                          .runs = 64,
                          .needs_hooks = needs_hooks}),
      memory(*search.peers.trial_memory()) {
  int64_t none = 0;
  memory.start_ticks.compare_exchange_strong(none, slice.runner.Lap() + 1);
}

double TrialStage::Need() {
  const bool is_young = slice.runner.now() - memory.start_ticks < kYouth;
  return std::max(std::min(1.0, SeedsNeed()), OtherNeed()) *
         (state.aim != nullptr ? kNeedWithAim : 1) *
         (is_young ? kTicketsWhileYoung / options.detectors.size() / terms.prior
                   : 1);
}

void TrialStage::TrySeeds() {
  do DeterministicStage::Run();
  while (slice.GoesOn() && SeedsNeed() > 0);
}

void TrialStage::RunTrials(absl::FunctionRef<void(Trials&)> work) {
  state.FollowModules();
  slice.runner.RunTrials([&](Trials& trials) {
    if (!std::exchange(has_begun_, true)) {
      trials.Share(state.program.binary(), memory,
                   [this] { return slice.keeper.HasRunsLeft(); });
      if (!trials.can_tap_malloc()) {
        memory.Note(
            "WARNING: -detect cannot stand in front of this program's malloc. "
            "Link it dynamically, with ASan or with the C library's "
            "allocator.");
      }
    }
    work(trials);
  });
}

}  // namespace cerebro
