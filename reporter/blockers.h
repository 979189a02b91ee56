#ifndef CEREBRO_REPORTER_BLOCKERS_H_
#define CEREBRO_REPORTER_BLOCKERS_H_

#include <vector>

#include "reporter/summary.h"

namespace cerebro::reporter {

// Returns the uncovered functions that have a covered caller, the one with the
// most complexity locked behind it first. The calls may form cycles.
std::vector<Blocker> RankBlockers(const std::vector<Function>& functions);

}  // namespace cerebro::reporter

#endif  // CEREBRO_REPORTER_BLOCKERS_H_
