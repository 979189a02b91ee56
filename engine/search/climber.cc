#include "engine/search/climber.h"

#include "engine/run/edge_set.h"
#include "engine/solve/extrapolation.h"

namespace cerebro {

uint64_t Climb(const Search& search, Distance distance_of, FunctionId function,
               uint32_t patience, Subject& holder) {
  constexpr char kLabel[] = "1 Climb-";
  // Less than this part of the way is no progress.
  constexpr uint64_t kLeastProgress = 1024;
  constexpr uint64_t kFar = hooks::Gauge::kFar;
  Slice& slice = search.slice;
  const Trace* const first = slice.Try(holder, {}, kLabel);
  uint64_t least = first ? distance_of(*first) : kFar;
  if (least == kFar) return least;
  const EdgeSet path(first->coverage, [&](EdgeId edge) {
    return function != kNoFunction &&
           search.state.program.binary().FunctionOfEdge(edge) == function;
  });
  const auto measure = [&](const Trace* trace) {
    return trace && (path.size() == 0 || path.Lost(/*counts=*/false) == 0)
               ? distance_of(*trace)
               : kFar;
  };
  slice.BeginMutants(holder, holder.input.focus);
  for (uint32_t left = patience; left > 0 && slice.GoesOn(); --left) {
    const uint64_t old = least;
    const uint64_t now =
        measure(slice.TryMutant(holder, slice.MakeMutant(holder)));
    // At the bound, other inputs that are there may show what it guards.
    if (now == kFar || (old <= 1 ? now > old : now == old)) continue;
    const Subject mutant = slice.Tried(holder);
    const std::string& after = mutant.input.bytes;
    const std::string before = holder.input.bytes;
    if (now < old || (now == old && after.size() <= before.size())) {
      holder = mutant;
      least = now;
    }
    // A worse mutant gives the slope too, unless it has moved other bytes.
    const bool has_slope = now != old && now > 0 &&
                           search.mutants.allows_byte_edits() &&
                           (now < old || after.size() == before.size());
    const double gain = now < old ? old - now : -static_cast<double>(now - old);
    // The bound itself may be on the other path, so stop one short of it too.
    for (uint64_t goal = 0; has_slope && goal <= (now <= kLeastProgress);
         ++goal) {
      for (const Patch& patch : Extrapolate(before, after, (now - goal) / gain,
                                            slice.MaxSize(holder))) {
        const uint64_t distance =
            least > goal ? measure(slice.Try(mutant, {patch}, kLabel)) : kFar;
        if (distance >= least) continue;
        least = distance;
        holder = slice.Tried(mutant);
      }
    }
    slice.BeginMutants(holder, holder.input.focus);
    if (old - least > old / kLeastProgress) left = patience;
  }
  return least;
}

}  // namespace cerebro
