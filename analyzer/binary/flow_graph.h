#ifndef CEREBRO_ANALYZER_BINARY_FLOW_GRAPH_H_
#define CEREBRO_ANALYZER_BINARY_FLOW_GRAPH_H_

#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "analyzer/binary/disassembler.h"
#include "sancov-hooks/loaded_object.h"

namespace cerebro {

// The blocks of one function's machine code. The first is its entry.
struct FlowGraph {
  static constexpr uint32_t kNone = UINT32_MAX;

  struct Call {
    uintptr_t end;     // The return address.
    uintptr_t callee;  // Behind any PLT stub; 0 if the call is indirect.
  };

  struct Block {
    uintptr_t address;
    uintptr_t end = 0;
    uintptr_t last = 0;        // Its last instruction.
    uint32_t counter = kNone;  // Among the function's. Clang leaves out many.
    bool reports = false;      // To a sanitizer, or only leads there.
    bool leaves = false;       // It returns, or ends in a call that does not.
    bool is_padding = true;
    std::vector<uint32_t> successors = {};
    std::vector<uint32_t> predecessors = {};
    std::vector<Call> calls = {};
    std::vector<uintptr_t> mentions = {};  // Other addresses in the object.

    bool is_counted() const { return counter != kNone; }
  };

  // For an address in the function.
  uint32_t BlockAt(uintptr_t address) const;

  std::vector<Block> blocks;  // By address.
};

enum class Callee : uint8_t { kOrdinary, kNeverReturns, kSanitizerReport };

// `code` is all of a function of `object`, and not empty. `counter_pcs` are its
// rows of the PC table.
FlowGraph BuildFlowGraph(const hooks::LoadedObject& object,
                         absl::Span<const Instruction> code,
                         absl::Span<const uintptr_t> counter_pcs,
                         absl::FunctionRef<Callee(uintptr_t)> kind_of);

// Where a word of the object's code or data points, also if the object is not
// at the address that it was linked for.
inline uintptr_t Relocated(const hooks::LoadedObject& object, uintptr_t word) {
  return object.SegmentOf(word) != nullptr ? word : word + object.base;
}

}  // namespace cerebro

#endif  // CEREBRO_ANALYZER_BINARY_FLOW_GRAPH_H_
