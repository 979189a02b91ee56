#ifndef CEREBRO_REPORTER_SOURCE_COVERAGE_H_
#define CEREBRO_REPORTER_SOURCE_COVERAGE_H_

#include "analyzer/lines/condition.h"
#include "reporter/summary.h"

namespace cerebro::reporter {

// Adds what the files of `build` tell: the places of the summary's functions,
// which of them are within reach, their lines, and the conditions in their way.
void AddSourceCoverage(const RunInfo& build, const SeenCompares& compares,
                       Summary& summary);

}  // namespace cerebro::reporter

#endif  // CEREBRO_REPORTER_SOURCE_COVERAGE_H_
