#ifndef CEREBRO_ANALYZER_MODEL_CALL_GRAPH_H_
#define CEREBRO_ANALYZER_MODEL_CALL_GRAPH_H_

#include <cstddef>
#include <cstdint>
#include <vector>

namespace cerebro {

// Functions are numbered from 0 in the order they were added.
using FunctionId = uint32_t;
inline constexpr FunctionId kNoFunction = UINT32_MAX;

// Who calls whom, and how complex each function is. May contain cycles.
class CallGraph {
 public:
  // `complexity` is the paper's c(f), from 0 to 100.
  FunctionId AddFunction(double complexity);

  // Returns false, and changes nothing, for a call that is already known and
  // for a function that calls itself.
  bool AddCall(FunctionId caller, FunctionId callee);

  size_t size() const { return nodes_.size(); }
  size_t call_count() const { return call_count_; }
  double Complexity(FunctionId id) const { return nodes_[id].complexity; }
  const std::vector<FunctionId>& Callers(FunctionId id) const {
    return nodes_[id].callers;
  }
  const std::vector<FunctionId>& Callees(FunctionId id) const {
    return nodes_[id].callees;
  }

 private:
  struct Node {
    double complexity;
    std::vector<FunctionId> callers;
    std::vector<FunctionId> callees;
  };

  std::vector<Node> nodes_;
  size_t call_count_ = 0;
};

}  // namespace cerebro

#endif  // CEREBRO_ANALYZER_MODEL_CALL_GRAPH_H_
