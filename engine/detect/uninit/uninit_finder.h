#ifndef CEREBRO_ENGINE_DETECT_UNINIT_UNINIT_FINDER_H_
#define CEREBRO_ENGINE_DETECT_UNINIT_UNINIT_FINDER_H_

#include "engine/detect/trials.h"

// The trials of -detect=uninit. They end the worker if one fresh byte alone
// decides which edges the input runs, or what its results are.

namespace cerebro {

// For a search, which reports each use once. An input `is_slow` beside the
// others.
void FindUninit(Trials& trials, absl::string_view body, bool is_slow);
// Of several uses, it reports the one that the trailer names.
void ReplayUninit(Trials& trials, absl::string_view body,
                  const Trailer& trailer);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_DETECT_UNINIT_UNINIT_FINDER_H_
