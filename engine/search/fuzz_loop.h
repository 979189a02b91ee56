#ifndef CEREBRO_ENGINE_SEARCH_FUZZ_LOOP_H_
#define CEREBRO_ENGINE_SEARCH_FUZZ_LOOP_H_

#include "absl/status/status.h"
#include "engine/exec/executor.h"
#include "engine/search/input_format.h"
#include "engine/search/peers.h"

namespace cerebro {

// Runs the seeds, then gives the stages their slices until the budget is spent.
// Fails if there is nothing to guide the fuzzer. `format` may be null.
absl::Status RunFuzzLoop(const Options& options, SearchState& state,
                         Executor& executor, Peers& peers,
                         const InputFormat* format);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SEARCH_FUZZ_LOOP_H_
