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
// A target's time may grow with the cube of an input's length. So two kinds of
// mutant share a part of the time: those that are twice as long as their parent
// and so many bytes more, and those of a crawling seed.
constexpr size_t kLeastGrowth = 64;
constexpr double kShareForCostly = 0.125;

class HavocStage : public Stage {
 public:
  using Stage::Stage;

  void Run(const Visit& turn) override {
    state.sources.seed_hints = StudyOf(turn).hints;
    const int64_t start_micros = evaluator.elapsed_micros();
    const Parent& subject = evaluator.subject();
    const uint64_t first_run = evaluator.runs();
    const size_t seeds = state.corpus.size();
    const double first_work = evaluator.Measure().work();
    const bool crawls = state.scheduler.Crawls(turn.seed);
    // A custom mutator may make every input from scratch.
    const size_t grown_size = mutants.allows_byte_edits()
                                  ? 2 * subject.bytes.size() + kLeastGrowth
                                  : SIZE_MAX;
    uint32_t energy = turn.energy;
    const auto reward = [&](Find find) {
      energy = std::max(energy, std::min(2 * energy, turn.max_energy));
      return mutants.Reward(find == Find::kNewEdge);
    };
    for (uint32_t i = 0; i < energy && evaluator.CanRun(); ++i) {
      Mutant mutant = MakeMutant();
      const bool is_costly = crawls || mutant.bytes.size() > grown_size;
      const int64_t last_micros = evaluator.elapsed_micros();
      if (is_costly && costly_micros_ > kShareForCostly * last_micros) continue;
      mutant.is_random = true;
      if (!subject.layout.lengths.empty()) VaryMending(mutant, subject.layout);
      evaluator.TryRandom(mutant, reward);
      // The watcher's ticks sample the runs by their time.
      if (!evaluator.CanRun() || evaluator.elapsed_micros() == last_micros)
        continue;
      if (is_costly && options.runs < 0) {
        costly_micros_ += evaluator.elapsed_micros() - last_micros;
      } else if (IsOverdue(turn, start_micros)) {
        state.scheduler.Damp(turn.seed, kOverdueDamping);
        break;
      }
    }
    // Keeping a find and tracking distances take time that is not the seed's.
    if (options.runs < 0 && options.tuning.timing &&
        turn.stream == Visit::kWhole && state.corpus.size() == seeds &&
        !evaluator.tracer().tracks_distance()) {
      state.scheduler.NoteTime(turn.seed, evaluator.runs() - first_run,
                               evaluator.Measure().work() - first_work);
    }
    evaluator.tracer().SetTracksDistance(false);
  }

 private:
  // Wrong lengths find bugs too. And where several parts end together, bytes
  // added there may be meant for an outer one.
  void VaryMending(Mutant& mutant, const Layout& layout) {
    const size_t way = random.Below(8);
    if (way == 0) mutant.shifts = {};
    if (way > 5) mutant.least_growing = random.Pick(layout.lengths).value() + 1;
  }

  // Counted cost cannot see time in uninstrumented code or in the kernel. The
  // clock can, but a run bounded by -runs has to be repeatable.
  bool IsOverdue(const Turn& turn, int64_t start_micros) const {
    const int64_t now = evaluator.elapsed_micros();
    return options.runs < 0 && now - start_micros > kOverdueMicros &&
           now - start_micros >
               kOverdueFactor * turn.max_energy * now / evaluator.runs();
  }

  int64_t costly_micros_ = 0;
};

}  // namespace

std::unique_ptr<Stage> MakeHavocStage(const Search& search) {
  return std::make_unique<HavocStage>(search);
}

}  // namespace cerebro
