#ifndef CEREBRO_ANALYZER_BINARY_BLOCK_GRAPH_H_
#define CEREBRO_ANALYZER_BINARY_BLOCK_GRAPH_H_

#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "analyzer/binary/binary_model.h"
#include "analyzer/binary/disassembler.h"

namespace cerebro {

// How the counters of one function follow each other. Blocks without a counter
// are taken as part of those before them.
struct BlockGraph {
  struct Node {
    EdgeId edge;
    // These are indices of nodes: the first that can run after this one, and
    // the first on the other sides of the branch that leads here.
    std::vector<uint32_t> successors;
    std::vector<uint32_t> rivals;
    // Between here and the successors.
    std::vector<FunctionId> callees;
    uint32_t sanitizer_checks = 0;
  };

  std::vector<Node> nodes;
};

// `code` is that of `function`. The graph is empty without a PC table.
BlockGraph BuildBlockGraph(const BinaryModel& binary, FunctionId function,
                           absl::Span<const Instruction> code);

}  // namespace cerebro

#endif  // CEREBRO_ANALYZER_BINARY_BLOCK_GRAPH_H_
