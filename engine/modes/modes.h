#ifndef CEREBRO_ENGINE_MODES_MODES_H_
#define CEREBRO_ENGINE_MODES_MODES_H_

#include "absl/status/statusor.h"
#include "engine/exec/executor.h"
#include "engine/search/input_format.h"
#include "engine/search/peers.h"
#include "engine/watch/supervisor.h"

namespace cerebro {

// These run in a worker, which ends if an input fails. `format` may be null.
absl::StatusOr<ExitStatus> Fuzz(const Options& options, SearchState& state,
                                Executor& executor, Peers& peers,
                                const InputFormat* format);
// Runs each file of the command line, in order.
absl::StatusOr<ExitStatus> Replay(const Options& options, Executor& executor);
// Carries out the commands of a RemoteTarget until it says to exit.
ExitStatus Serve(const Options& options, Executor& executor);

// These run in the supervisor. An interruption is a cancelled status.
absl::StatusOr<ExitStatus> RunJobs(Supervisor& supervisor);
absl::StatusOr<ExitStatus> RunMerge(Supervisor& supervisor);
absl::StatusOr<ExitStatus> RunMinimize(Supervisor& supervisor);
absl::StatusOr<ExitStatus> RunCleanse(Supervisor& supervisor);
absl::StatusOr<ExitStatus> RunRegress(Supervisor& supervisor);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_MODES_MODES_H_
