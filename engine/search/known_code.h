#ifndef CEREBRO_ENGINE_SEARCH_KNOWN_CODE_H_
#define CEREBRO_ENGINE_SEARCH_KNOWN_CODE_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "analyzer/binary/block_graph.h"
#include "engine/schedule/function_set.h"

namespace cerebro {

// What disassembling has shown of the functions that it has come to.
struct KnownCode {
  struct Function {
    BlockGraph graph;
    // How many of its edges were covered when their worth was last worked out.
    size_t weighed_with = 0;
    size_t edges_at_weighing = 0;  // Of the whole program, at the last look.
    // Sites for Traps, in the executable only, which is never unloaded. The
    // operands of a compare can be read without a fault.
    std::vector<Instruction> float_compares;
    std::vector<Instruction> table_loads;  // Or loads that may be such.
  };

  // Returns up to `most` sites of one kind, sorted.
  std::vector<Instruction> SitesIn(const FunctionSet& ids,
                                   std::vector<Instruction> Function::*kind,
                                   size_t most) const;

  absl::flat_hash_map<FunctionId, Function> functions;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SEARCH_KNOWN_CODE_H_
