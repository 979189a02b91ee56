// Deletes halves of a new seed, then quarters and so on, while it keeps its
// unique features. Havoc would get there too, but with more runs on the large
// input.

#include "engine/search/deterministic_stage.h"
#include "engine/search/havoc.h"

namespace cerebro {
namespace {

class TrimStage : public DeterministicStage {
 public:
  explicit TrimStage(const Search& search)
      : DeterministicStage(search, StageId::trim,
                           {.prior = 0.15, .floor = 1, .runs = 32}) {}

 private:
  void Examine(Subject& subject) override {
    Reducer reducer(*this, subject);
    if (!reducer.can_reduce()) return;
    // A stray word spoils a short text as a donor.
    const std::string& bytes = subject.input.bytes;
    const uint32_t least_cut =
        bytes.size() < 64 && LooksLikeText(bytes) ? 4 : 16;
    ForEachCut(bytes, least_cut, [&](const Patch& cut) {
      const Trace* const trace = slice.Try(subject, {cut}, "1 Trim-");
      if (trace) reducer.Offer(*trace);
      return slice.GoesOn();
    });
    reducer.Finish();
  }
};

}  // namespace

std::unique_ptr<Stage> MakeTrimStage(const Search& search) {
  return MakeIf<TrimStage>(search.options.tuning.trim &&
                               search.options.reduce_inputs != 0 &&
                               search.mutants.allows_byte_edits(),
                           search);
}

}  // namespace cerebro
