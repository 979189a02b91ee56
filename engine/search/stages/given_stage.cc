// Havoc on the seeds that the user gave. They pass through more kinds of code
// than any find, and the schedule sees nothing new in them.

#include "engine/search/havoc.h"

namespace cerebro {
namespace {

class GivenStage : public Stage {
 public:
  explicit GivenStage(const Search& search)
      : Stage(search, {.prior = 0.15, .floor = 0.75, .runs = 128}) {}

  double Need() override { return state.sources.given.empty() ? 0 : 1; }

  // Of two, the one that has had less time.
  void Run() override {
    const std::vector<SeedId>& given = state.sources.given;
    times_.resize(given.size());
    const size_t at =
        std::min(random.Below(given.size()), random.Below(given.size()),
                 [this](size_t a, size_t b) { return times_[a] < times_[b]; });
    const Ticks start = slice.runner.now();
    Havoc(*this, slice.OpenAny(given[at]));
    times_[at] += slice.runner.now() - start;
  }

 private:
  std::vector<Ticks> times_;
};

}  // namespace

std::unique_ptr<Stage> MakeGivenStage(const Search& search) {
  return MakeIf<GivenStage>(search.options.tuning.given_seeds &&
                                search.options.schedule == Schedule::kCerebro,
                            search);
}

}  // namespace cerebro
