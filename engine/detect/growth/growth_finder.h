#ifndef CEREBRO_ENGINE_DETECT_GROWTH_GROWTH_FINDER_H_
#define CEREBRO_ENGINE_DETECT_GROWTH_GROWTH_FINDER_H_

#include "engine/detect/growth/pattern.h"
#include "engine/detect/trials.h"

// The trials of -detect=growth. They end the worker if the time or the memory
// that a pattern's inputs take grows far faster than their size.

namespace cerebro {

// For a search, which reports each loop once. No input has over `max_size`
// bytes.
void FindGrowth(Trials& trials, const Pattern& pattern, size_t max_size);
// Asks for less, so that a faster build or machine gives the same verdict.
void ReplayGrowth(Trials& trials, absl::string_view body,
                  const Trailer& trailer);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_DETECT_GROWTH_GROWTH_FINDER_H_
