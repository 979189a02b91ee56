#include "engine/search/havoc.h"

#include <algorithm>
#include <cfloat>

namespace cerebro {

Reducer::Reducer(const Search& search, Subject& subject)
    : Search(search), subject_(subject) {
  if (options.reduce_inputs != 0 && subject.envelope == nullptr &&
      !state.corpus.seed(subject.id.seed).is_pinned)
    reducible_size_ = subject.input.bytes.size();
}

// The unique features alone may leave out the rest of a valid input, which
// later mutants would need. An initial seed loses nothing.
void Reducer::TakeIfEqual(const Trace& trace) {
  constexpr double kLeastEdgesKept = 0.9;
  const SeedId id = subject_.id.seed;
  if (trace.is_new || !trace.accepted || trace.bytes.empty() ||
      !state.HitsUniqueFeatures(id) ||
      trace.coverage.HitEdgeCount() <
          (state.corpus.seed(id).is_initial ? 1 : kLeastEdgesKept) *
              state.scheduler.Edges(id))
    return;
  Parent& parent = subject_.input;
  // Keep the focus on the same bytes, if they were behind the cut.
  const size_t same = std::mismatch(trace.bytes.begin(), trace.bytes.end(),
                                    parent.bytes.begin())
                          .first -
                      trace.bytes.begin();
  size_t focus = parent.focus;
  if (focus != Edit::kNoFocus && focus > same)
    focus -= std::min(focus - same, parent.bytes.size() - trace.bytes.size());
  parent = slice.Tried(subject_).input;
  parent.focus = focus;
  reducible_size_ = parent.bytes.size();
}

// A replacement costs a run and a file, so it has to be worth them. After many
// runs with none, any will do.
void Reducer::Finish() {
  constexpr double kLargestSizeKept = 7.0 / 8;
  constexpr uint64_t kRunsPerSmallReduction = 4096;
  const SeedId id = subject_.id.seed;
  const size_t size = state.corpus.inputs()[id].size();
  const uint64_t runs =
      state.scheduler.Runs(id) - state.corpus.seed(id).runs_at_reduction;
  if (can_reduce() && reducible_size_ < size &&
      (reducible_size_ <= kLargestSizeKept * size ||
       runs >= kRunsPerSmallReduction))
    slice.keeper.Replace(id, subject_.input);
}

void Havoc(const Search& search, Subject subject, Turn& turn) {
  Slice& slice = search.slice;
  Reducer reducer(search, subject);
  slice.BeginMutants(subject, subject.input.focus);
  for (; turn.done < turn.energy && turn.time > 0 && slice.GoesOn();
       ++turn.done) {
    const Ticks start = slice.runner.now();
    Mutant mutant = slice.MakeMutant(subject);
    mutant.is_random = true;
    // Wrong lengths find bugs too. And where several parts end together, bytes
    // added there may be meant for an outer one.
    if (const auto& lengths = subject.input.layout.lengths; !lengths.empty()) {
      const size_t way = search.random.Below(8);
      if (way == 0) mutant.shifts = {};
      if (way > 5)
        mutant.least_growing = search.random.Pick(lengths).value() + 1;
    }
    const Trace* const trace = slice.TryMutant(subject, mutant);
    if (trace && trace->is_new && trace->accepted) {
      turn.energy =
          std::max(turn.energy, std::min(2 * turn.energy, turn.max_energy));
      continue;  // The time of keeping it is not the seed's.
    }
    turn.time -= slice.runner.now() - start;
    if (trace) reducer.Offer(*trace);
  }
  reducer.Finish();
}

void Havoc(const Search& search, Subject subject) {
  Turn turn = {subject.id.seed, UINT16_MAX, UINT16_MAX, DBL_MAX};
  Havoc(search, std::move(subject), turn);
}

}  // namespace cerebro
