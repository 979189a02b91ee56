#ifndef CEREBRO_ENGINE_SEARCH_CLIMBER_H_
#define CEREBRO_ENGINE_SEARCH_CLIMBER_H_

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "engine/search/stage.h"

namespace cerebro {

// Returns how far a run is from a bound, or Gauge::kFar if it tells nothing.
using Distance = absl::FunctionRef<uint64_t(const Trace&)>;

// Hill climbing: a mutant that gets closer becomes the parent of the next, if
// it keeps the holder's edges in `function`. None is kept unless it is new by
// coverage. Ends after `patience` mutants without progress, leaves the best in
// `holder`, and returns its distance.
uint64_t Climb(const Search& search, Distance distance, FunctionId function,
               uint32_t patience, Subject& holder);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SEARCH_CLIMBER_H_
