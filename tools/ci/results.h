#ifndef CEREBRO_TOOLS_CI_RESULTS_H_
#define CEREBRO_TOOLS_CI_RESULTS_H_

#include <vector>

#include "tools/ci/job.h"

namespace cerebro::ci {

// Writes the reports into the request's `out`, and logs a project's table.
absl::Status Publish(const Request& request,
                     const std::vector<Entrant>& entrants);

}  // namespace cerebro::ci

#endif  // CEREBRO_TOOLS_CI_RESULTS_H_
