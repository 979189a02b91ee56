#ifndef CEREBRO_ENGINE_FLEET_FLEET_H_
#define CEREBRO_ENGINE_FLEET_FLEET_H_

#include "absl/status/statusor.h"
#include "engine/exec/executor.h"
#include "engine/search/input_format.h"
#include "engine/watch/supervisor.h"

namespace cerebro {

// -fork, -keep_going, -run_dir, -detect, -seeds_from and any aim. An
// interruption is a cancelled status. `format` may be null.
absl::StatusOr<ExitStatus> RunFleet(Supervisor& supervisor,
                                    const InputFormat* format);

// For a worker that RunFleet() has started.
absl::StatusOr<ExitStatus> RunMember(const Options& options, Executor& executor,
                                     const InputFormat* format);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_FLEET_FLEET_H_
