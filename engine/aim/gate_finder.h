#ifndef CEREBRO_ENGINE_AIM_GATE_FINDER_H_
#define CEREBRO_ENGINE_AIM_GATE_FINDER_H_

#include <optional>
#include <vector>

#include "analyzer/lines/block_coverage.h"
#include "analyzer/lines/reach.h"
#include "analyzer/model/program_model.h"

namespace cerebro {

// Finds where the runs have come nearest to code that they have not reached.
class GateFinder {
 public:
  // `model` has the functions of the coverage's map, and must outlive this.
  explicit GateFinder(const ProgramModel& model) : model_(model) {}

  // Follows direct calls, and failing that pointers. That reads the whole
  // program, once, and only if `may_read_all`.
  std::vector<Spot> GatesBefore(const std::vector<Spot>& spots,
                                BlockCoverage& coverage, bool may_read_all);

  // Once pointers have been followed in vain: whether nothing leads there.
  bool IsOutOfReach(const std::vector<Spot>& spots) const;

 private:
  std::vector<Spot> DirectCalls(FunctionId callee, BlockCoverage& coverage);

  const ProgramModel& model_;
  std::vector<std::vector<FunctionId>> callers_;
  std::optional<Reach> reach_;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_AIM_GATE_FINDER_H_
