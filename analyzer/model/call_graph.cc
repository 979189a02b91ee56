#include "analyzer/model/call_graph.h"

#include <algorithm>

namespace cerebro {

FunctionId CallGraph::AddFunction(double complexity) {
  nodes_.push_back({complexity, {}, {}});
  return nodes_.size() - 1;
}

bool CallGraph::AddCall(FunctionId caller, FunctionId callee) {
  std::vector<FunctionId>& callees = nodes_[caller].callees;
  std::vector<FunctionId>& callers = nodes_[callee].callers;
  if (caller == callee ||
      (callees.size() < callers.size()
           ? std::count(callees.begin(), callees.end(), callee)
           : std::count(callers.begin(), callers.end(), caller)) > 0) {
    return false;
  }
  callees.push_back(callee);
  callers.push_back(caller);
  ++call_count_;
  return true;
}

}  // namespace cerebro
