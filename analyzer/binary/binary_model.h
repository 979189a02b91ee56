#ifndef CEREBRO_ANALYZER_BINARY_BINARY_MODEL_H_
#define CEREBRO_ANALYZER_BINARY_BINARY_MODEL_H_

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "analyzer/model/program_model.h"
#include "sancov-hooks/modules.h"

namespace cerebro {

// Edges are numbered through all modules, in the order of their registration.
using EdgeId = uint32_t;
inline constexpr EdgeId kNoEdge = UINT32_MAX;

// Finds the calls of -fsanitize-coverage=trace-pc in the objects that are
// loaded, which announce no counters themselves, and passes them to the hooks.
void FindTracedPcs();

// A model of the running program, from its coverage tables, its symbols and
// its machine code. It needs no set-up and no debug information.
class BinaryModel {
 public:
  // Adds the modules that have registered since the last call, and returns
  // whether there were any. Ids never change. A module that is not loaded at
  // this moment gets edge numbers but no functions.
  bool AddNewModules();

  const ProgramModel& program() const { return program_; }
  size_t edge_count() const { return edge_functions_.size(); }
  bool has_control_flow_table() const { return has_control_flow_table_; }

  // Returns an address inside `edge`, or 0. Without a PC table that is known
  // only once the edge has run.
  uintptr_t EdgePc(EdgeId edge) const;

  // These return kNoFunction if the model has none there.
  FunctionId FunctionOfEdge(EdgeId edge) const {
    if (edge >= edge_functions_.size()) return kNoFunction;
    const FunctionId known = edge_functions_[edge];
    return known != kNoFunction ? known : FunctionAt(EdgePc(edge));
  }
  FunctionId FunctionAt(uintptr_t pc) const;

  // The entry's; the others follow it. kNoEdge unless there is a PC table, or
  // each call of trace-pc has a counter of its own.
  EdgeId FirstEdgeOf(FunctionId function) const {
    return function < first_edges_of_functions_.size()
               ? first_edges_of_functions_[function]
               : kNoEdge;
  }
  // Empty without a PC table.
  std::vector<EdgeId> EdgesOf(FunctionId function) const;

  // Whether a sanitizer's failed check calls this function.
  bool IsSanitizerReport(uintptr_t address) const {
    return sanitizer_reports_.contains(address);
  }

 private:
  class ObjectReader;

  void ReadFunctions(size_t first_module);
  void FindFirstTracedEdges(size_t module);
  FunctionId FunctionStartingAt(uintptr_t address) const;
  void ReadControlFlow(const hooks::Module& module, std::vector<bool>& linked);
  void LinkCalls(size_t first_module, FunctionId first_function);

  std::vector<EdgeId> first_edges_;  // Of each module.
  ProgramModel program_;
  std::vector<FunctionId> edge_functions_;
  std::vector<std::pair<uintptr_t, FunctionId>> by_address_;
  std::vector<EdgeId> first_edges_of_functions_;
  absl::flat_hash_set<uintptr_t> sanitizer_reports_;
  absl::flat_hash_set<uintptr_t> scanf_functions_;
  bool has_control_flow_table_ = false;
};

}  // namespace cerebro

#endif  // CEREBRO_ANALYZER_BINARY_BINARY_MODEL_H_
