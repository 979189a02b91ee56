// Makes parts of a seed long: fixed buffers and counts run out
// with no new edge on the way.

#include "engine/search/deterministic_stage.h"
#include "engine/solve/extrapolation.h"

namespace cerebro {
namespace {

constexpr char kLabel[] = "1 Pump-";
constexpr double kNeedForStretching = 0.5;
// Over the length limit, unless the user has set its pace.
constexpr size_t kMaxGrowth = 16;

class PumpStage : public DeterministicStage {
 public:
  explicit PumpStage(const Search& search)
      : DeterministicStage(
            search, StageId::pump,
            {.prior = 0.1, .floor = 0.75, .runs = 32, .seeks_bugs = true}) {}

  double Need() override {
    return std::max(DeterministicStage::Need(), kNeedForStretching);
  }

  void Run() override {
    if (DeterministicStage::Need() > 0 && random.OneIn(2))
      return DeterministicStage::Run();
    const std::vector<SeedId>& initial = state.sources.initial;
    const Subject subject =
        slice.OpenAny(!initial.empty() && random.OneIn(2) ? random.Pick(initial)
                                                          : slice.Draw());
    const std::string& bytes = subject.input.bytes;
    // What does not fit pushes the end out.
    const size_t limit = slice.SizeLimit(subject);
    const size_t room =
        options.len_control > 0
            ? limit - std::min(limit, bytes.size())
            : std::min(slice.MaxSize(subject), kMaxGrowth * limit);
    for (uint32_t i = 0;
         i < terms.runs && room > 0 && !bytes.empty() && slice.GoesOn(); ++i)
      slice.Try(subject, {Stretch(bytes, room, random)}, kLabel);
  }

 private:
  // Twice the repeats are the next bucket of hit counts.
  void Examine(Subject& subject) override {
    for (const Patch& patch :
         Pump(subject.input.bytes, slice.SizeLimit(subject)))
      slice.Try(subject, {patch}, kLabel);
  }
};

}  // namespace

std::unique_ptr<Stage> MakePumpStage(const Search& search) {
  return MakeIf<PumpStage>(
      search.options.tuning.pump && search.mutants.allows_byte_edits(), search);
}

}  // namespace cerebro
