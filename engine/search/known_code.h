#ifndef CEREBRO_ENGINE_SEARCH_KNOWN_CODE_H_
#define CEREBRO_ENGINE_SEARCH_KNOWN_CODE_H_

#include <cstddef>
#include <cstdint>

#include "absl/container/flat_hash_map.h"
#include "analyzer/binary/block_graph.h"

namespace cerebro {

// What disassembling has shown of the functions that it has come to.
struct KnownCode {
  struct Function {
    BlockGraph graph;
    // How many of its edges were covered when their worth was last worked out.
    size_t weighed_with = 0;
    size_t edges_at_weighing = 0;  // Of the whole program, at the last look.
  };

  absl::flat_hash_map<FunctionId, Function> functions;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SEARCH_KNOWN_CODE_H_
