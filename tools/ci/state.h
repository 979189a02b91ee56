#ifndef CEREBRO_TOOLS_CI_STATE_H_
#define CEREBRO_TOOLS_CI_STATE_H_

#include <string>

#include "tools/ci/fuzzers.h"

namespace cerebro::ci {

// A fuzzer's folders for one job.
struct Folders {
  std::string run;       // The state's, or for a pull request a copy of it.
  std::string findings;  // Empty, as the engine takes what is there for known.
  std::string log;       // A file; empty for the job's own output.
};

// Clears away what an earlier job has left in the request's `out`. Its failing
// inputs are only moved.
absl::Status ClearOut(const Request& request);

absl::StatusOr<Folders> MakeFolders(const Request& request,
                                    const Fuzzer& fuzzer);

}  // namespace cerebro::ci

#endif  // CEREBRO_TOOLS_CI_STATE_H_
