#ifndef CEREBRO_ENGINE_SEARCH_BLOCK_WORTH_H_
#define CEREBRO_ENGINE_SEARCH_BLOCK_WORTH_H_

#include <vector>

#include "absl/functional/function_ref.h"
#include "analyzer/binary/block_graph.h"

namespace cerebro {

// Returns what each covered node is worth, in uncovered edges: the code behind
// the branches that a run through it has not taken, shared with the other
// covered sides of those branches. `uncovered_below` gives the same for calling
// a function. With `counts_checks`, a node's sanitizer checks add to it.
std::vector<float> BlockWorths(
    const BlockGraph& graph, const std::vector<bool>& is_covered,
    absl::FunctionRef<double(FunctionId)> uncovered_below, bool counts_checks);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SEARCH_BLOCK_WORTH_H_
