#ifndef CEREBRO_ENGINE_MODES_REPLAY_H_
#define CEREBRO_ENGINE_MODES_REPLAY_H_

#include "absl/status/status.h"
#include "engine/exec/executor.h"
#include "engine/flags/options.h"

namespace cerebro {

// Runs each file of the command line, in order. One that fails ends the worker.
absl::Status Replay(const Options& options, Executor& executor);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_MODES_REPLAY_H_
