#ifndef CEREBRO_ANALYZER_SOURCE_UNIT_ANALYZER_H_
#define CEREBRO_ANALYZER_SOURCE_UNIT_ANALYZER_H_

#include "analyzer/source/parse_job.h"
#include "analyzer/source/unit_summary.h"

namespace cerebro::source {

// Parses one file, and measures the functions outside system headers. Changes
// the current directory, and may crash inside libclang: run it in a worker.
UnitSummary AnalyzeUnit(const ParseJob& job);

}  // namespace cerebro::source

#endif  // CEREBRO_ANALYZER_SOURCE_UNIT_ANALYZER_H_
