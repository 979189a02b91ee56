// Deletes halves of a new seed, then quarters and so on, while it keeps its
// claims. Havoc would get there too, but with more runs on the large input.

#include "engine/search/stage.h"

namespace cerebro {
namespace {

constexpr size_t kMinTrimLength = 16;
constexpr uint64_t kMaxTrimRuns = 32;

class TrimStage : public Stage {
 public:
  using Stage::Stage;

  void Run(const Visit& turn) override {
    if (options.tuning.trim && turn.stream == Visit::kWhole &&
        state.scheduler.Runs(turn.seed) == 0 && evaluator.turn().can_reduce() &&
        mutants.allows_byte_edits() &&
        evaluator.subject().bytes.size() <= state.length_limit.max() &&
        IsAffordable(turn)) {
      Trim(evaluator.subject().bytes);
      BeginMutants();
    }
  }

 private:
  void Trim(const std::string& parent) {
    const uint64_t last_run = evaluator.runs() + kMaxTrimRuns;
    for (size_t length = parent.size() / 2; length >= kMinTrimLength;
         length /= 2) {
      for (size_t end = parent.size(); end >= length && length < parent.size();
           end -= length) {
        if (evaluator.runs() >= last_run || !evaluator.CanRun()) return;
        const Patch cut = {static_cast<uint32_t>(end - length),
                           static_cast<uint32_t>(length), ""};
        evaluator.TryPatched(parent, {cut}, "1 Trim-");
      }
    }
  }
};

}  // namespace

std::unique_ptr<Stage> MakeTrimStage(const Search& search) {
  return std::make_unique<TrimStage>(search);
}

}  // namespace cerebro
