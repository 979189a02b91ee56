// Havoc on the initial seeds. They pass through more kinds of code
// than any find, and the schedule sees nothing new in them.

#include "engine/search/havoc.h"

namespace cerebro {
namespace {

class InitialStage : public Stage {
 public:
  explicit InitialStage(const Search& search)
      : Stage(search,
              {.prior = 0.15, .floor = 0.75, .runs = 128, .seeks_bugs = true}) {
  }

  double Need() override { return state.sources.initial.empty() ? 0 : 1; }

  // Of a few, the one that has had least time, and crashes least.
  void Run() override {
    const std::vector<SeedId>& initial = state.sources.initial;
    times_.resize(initial.size());
    const auto draw = [&] { return random.Below(initial.size()); };
    const auto had = [&](size_t it) {
      return (times_[it] + 1) / state.scheduler.Damping(initial[it]);
    };
    const size_t at =
        std::min({draw(), draw(), draw(), draw()},
                 [&](size_t a, size_t b) { return had(a) < had(b); });
    const Ticks start = slice.runner.now();
    Havoc(*this, slice.OpenAny(initial[at]));
    times_[at] += slice.runner.now() - start;
  }

 private:
  std::vector<Ticks> times_;
};

}  // namespace

std::unique_ptr<Stage> MakeInitialStage(const Search& search) {
  return MakeIf<InitialStage>(search.options.tuning.initial_seeds &&
                                  search.options.schedule == Schedule::kCerebro,
                              search);
}

}  // namespace cerebro
