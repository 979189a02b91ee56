#ifndef CEREBRO_REPORTER_CONDITIONS_H_
#define CEREBRO_REPORTER_CONDITIONS_H_

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "analyzer/lines/condition.h"
#include "reporter/summary.h"

namespace cerebro::reporter {

// Of the user's lines that have code.
using LineStates = absl::flat_hash_map<SourceLine, LineState>;

// Finds the conditions that have lines behind them, most lines first. A line
// counts for one condition only: of those that lead to it, the one with the
// most behind it. It takes time in proportion to the program.
std::vector<BlockingCondition> RankConditions(
    BlockCoverage& coverage, const LineStates& states,
    const SeenCompares& compares, const std::vector<Function>& functions);

}  // namespace cerebro::reporter

#endif  // CEREBRO_REPORTER_CONDITIONS_H_
