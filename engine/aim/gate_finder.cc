#include "engine/aim/gate_finder.h"

#include <algorithm>

namespace cerebro {
namespace {

constexpr size_t kMaxCallers = 16;
constexpr size_t kMaxBlocksSearched = 50000;

}  // namespace

std::vector<Spot> GateFinder::GatesBefore(const std::vector<Spot>& spots,
                                          BlockCoverage& coverage,
                                          bool may_read_all) {
  std::vector<Spot> gates = coverage.GatesBefore(
      spots, [&](FunctionId id) { return DirectCalls(id, coverage); },
      kMaxBlocksSearched);
  if (!gates.empty() || !may_read_all) return gates;
  if (!reach_) reach_.emplace(coverage);
  return coverage.GatesBefore(
      spots, [this](FunctionId id) { return reach_->Sources(id); },
      kMaxBlocksSearched);
}

bool GateFinder::IsOutOfReach(const std::vector<Spot>& spots) const {
  return reach_ && std::none_of(spots.begin(), spots.end(), [this](Spot it) {
           return reach_->Has(it.function);
         });
}

std::vector<Spot> GateFinder::DirectCalls(FunctionId callee,
                                          BlockCoverage& coverage) {
  CodeMap& map = coverage.map();
  const size_t count = map.functions().size();
  if (callers_.empty()) {
    callers_.resize(count);
    for (FunctionId id = 0; id < count; ++id) {
      for (const FunctionId it : model_.functions[id].callees) {
        if (it < count && (callers_[it].empty() || callers_[it].back() != id))
          callers_[it].push_back(id);
      }
    }
  }
  std::vector<FunctionId> callers = callers_[callee];
  const auto is_far = [&](FunctionId id) { return !coverage.WasEntered(id); };
  if (!std::all_of(callers.begin(), callers.end(), is_far))
    std::erase_if(callers, is_far);
  callers.resize(std::min(callers.size(), kMaxCallers));
  std::vector<Spot> spots;
  for (const FunctionId caller : callers) {
    const std::vector<FlowGraph::Block>& blocks = map.Flow(caller).blocks;
    for (uint32_t block = 0; block < blocks.size(); ++block) {
      for (const FlowGraph::Call& call : blocks[block].calls) {
        if (map.FunctionAt(call.callee) == callee)
          spots.push_back({caller, block});
      }
    }
  }
  return spots;
}

}  // namespace cerebro
