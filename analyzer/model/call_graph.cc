#include "analyzer/model/call_graph.h"

#include <algorithm>

namespace cerebro {

FunctionId CallGraph::AddFunction(double complexity) {
  nodes_.push_back({complexity, {}, {}});
  return nodes_.size() - 1;
}

bool CallGraph::AddCall(FunctionId caller, FunctionId callee) {
  std::vector<FunctionId>& callees = nodes_[caller].callees;
  if (caller == callee ||
      std::find(callees.begin(), callees.end(), callee) != callees.end()) {
    return false;
  }
  callees.push_back(callee);
  nodes_[callee].callers.push_back(caller);
  ++call_count_;
  return true;
}

}  // namespace cerebro
