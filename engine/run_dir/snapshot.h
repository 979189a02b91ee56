#ifndef CEREBRO_ENGINE_RUN_DIR_SNAPSHOT_H_
#define CEREBRO_ENGINE_RUN_DIR_SNAPSHOT_H_

#include <string>
#include <vector>

#include "engine/aim/verdict.h"
#include "engine/process/stage_counts.h"
#include "engine/run_dir/records.h"
#include "engine/search/search_state.h"

// A search's state as the records of a run directory. `sha1s` names the
// seeds, by id.

namespace cerebro {

// The executable, then the instrumented libraries that are loaded.
std::vector<std::string> InstrumentedObjects();

std::vector<QueueEntry> DescribeQueue(const SearchState& state,
                                      const std::vector<std::string>& sha1s);

// Objects are numbered as in InstrumentedObjects().
std::vector<FunctionRecord> DescribeFunctions(
    const SearchState& state, const std::vector<std::string>& sha1s);
std::vector<CompareRecord> DescribeCompares(const SearchState& state);
std::vector<StageRecord> DescribeStages(const StageCounts& counts);

std::vector<VerdictRecord> DescribeVerdicts(
    const Aim& aim, const std::vector<Verdict>& verdicts);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_RUN_DIR_SNAPSHOT_H_
