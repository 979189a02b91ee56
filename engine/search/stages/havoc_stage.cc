// Spends the turn's energy on random mutants.

#include <algorithm>

#include "engine/base/clock.h"
#include "engine/search/stage.h"

namespace cerebro {
namespace {

// A turn is cut short once it has taken this long, and this many times longer
// than its runs would at the average speed.
constexpr int64_t kOverdueMicros = 50 * kMicrosPerMilli;
constexpr double kOverdueFactor = 4;
constexpr double kOverdueDamping = 0.25;

class HavocStage : public Stage {
 public:
  using Stage::Stage;

  void Run(const Turn& turn) override {
    state.sources.seed_hints = state.corpus.seed(turn.seed).hints;
    const int64_t start_micros = evaluator.elapsed_micros();
    uint32_t energy = turn.energy;
    const auto reward = [&](Find find) {
      energy = std::max(energy, std::min(2 * energy, turn.max_energy));
      return mutants.Reward(find == Find::kNewEdge);
    };
    for (uint32_t i = 0; i < energy && evaluator.CanRun(); ++i) {
      const Mutant mutant = mutants.Make(evaluator.turn().parent());
      evaluator.Try(mutant.bytes, mutant.focus, reward);
      if (evaluator.elapsed_micros() != start_micros &&
          IsOverdue(turn, start_micros)) {
        return state.scheduler.Damp(turn.seed, kOverdueDamping);
      }
    }
  }

 private:
  // Counted cost cannot see time in uninstrumented code or in the kernel. The
  // clock can, but a run bounded by -runs has to be repeatable.
  bool IsOverdue(const Turn& turn, int64_t start_micros) const {
    const int64_t now = evaluator.elapsed_micros();
    return options.runs < 0 && now - start_micros > kOverdueMicros &&
           now - start_micros >
               kOverdueFactor * turn.max_energy * now / evaluator.runs();
  }
};

}  // namespace

std::unique_ptr<Stage> MakeHavocStage(const Search& search) {
  return std::make_unique<HavocStage>(search);
}

}  // namespace cerebro
