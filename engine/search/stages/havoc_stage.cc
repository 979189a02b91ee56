// Gives seed after seed its turn of random mutants, as the schedule says.

#include "engine/search/havoc.h"

namespace cerebro {
namespace {

class HavocStage : public Stage {
 public:
  explicit HavocStage(const Search& search)
      : Stage(search, {.prior = 1, .floor = 1, .runs = 512}) {}

  void Run() override {
    while (slice.GoesOn()) {
      if (turn_.done >= turn_.energy || turn_.time <= 0)
        turn_ = state.scheduler.Next();
      Havoc(*this, slice.OpenAny(turn_.seed), turn_);
      if (options.tuning.debt) slice.overdraft = std::max(0.0, -turn_.time);
    }
  }

 private:
  Turn turn_ = {};
};

}  // namespace

std::unique_ptr<Stage> MakeHavocStage(const Search& search) {
  return std::make_unique<HavocStage>(search);
}

}  // namespace cerebro
