#ifndef CEREBRO_ENGINE_RUN_FAST_PATHS_H_
#define CEREBRO_ENGINE_RUN_FAST_PATHS_H_

#include "engine/flags/options.h"

namespace cerebro {

// Why a search may not patch the target's code; null if it may.
const char* WhyNoPatching(const Options& options);

// Logs each fast path that a search will have to do without, and why.
void LogMissingFastPaths(const Options& options);

// Lets mutants take the fast paths. If it `logs`, it says which of them the
// seeds' runs have ruled out.
void AllowFastPaths(Executor& executor, uint64_t random, bool logs);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_RUN_FAST_PATHS_H_
