#ifndef CEREBRO_ANALYZER_LINES_TESTED_ALLOCATION_H_
#define CEREBRO_ANALYZER_LINES_TESTED_ALLOCATION_H_

#include <string>

#include "analyzer/lines/block_coverage.h"

namespace cerebro {

// If the branch that ends `gate` tests whether an allocation has failed,
// returns the name of what was called for it. Empty where that is not sure.
std::string TestedAllocation(BlockCoverage& coverage, Spot gate);

}  // namespace cerebro

#endif  // CEREBRO_ANALYZER_LINES_TESTED_ALLOCATION_H_
