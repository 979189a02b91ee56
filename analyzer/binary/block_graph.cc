#include "analyzer/binary/block_graph.h"

#include <algorithm>
#include <utility>

#include "analyzer/binary/flow_graph.h"

namespace cerebro {
namespace {

// Bounds on each search, so that a giant function takes linear time.
constexpr size_t kMaxBlocksSearched = 512;
constexpr size_t kMaxStepsBack = 8;

class Folder {
 public:
  Folder(const BinaryModel& binary, FlowGraph flow)
      : binary_(binary),
        blocks_(std::move(flow.blocks)),
        last_search_(blocks_.size()) {}

  void Fill(std::vector<BlockGraph::Node>& nodes) {
    for (uint32_t block = 0; block < blocks_.size(); ++block) {
      if (!blocks_[block].is_counted()) continue;
      BlockGraph::Node& node = nodes[blocks_[block].counter];
      node.successors = FirstNodesAfter(block, &node);
      // A sanitizer's branches come together again, and decide nothing.
      uint32_t branch = block;
      for (size_t step = 0; step < kMaxStepsBack && node.rivals.empty() &&
                            !blocks_[branch].predecessors.empty();
           ++step) {
        branch = blocks_[branch].predecessors[0];
        node.rivals = FirstNodesAfter(branch, nullptr);
        std::erase(node.rivals, blocks_[block].counter);
        if (blocks_[branch].is_counted()) break;
      }
    }
  }

 private:
  // Also adds what lies on the way to `owner`, if there is one.
  std::vector<uint32_t> FirstNodesAfter(uint32_t start,
                                        BlockGraph::Node* owner) {
    ++search_;
    std::vector<uint32_t> nodes;
    std::vector<uint32_t> reached = {start};
    last_search_[start] = search_;
    for (size_t i = 0; i < reached.size(); ++i) {
      const FlowGraph::Block& block = blocks_[reached[i]];
      if (i > 0 && block.is_counted()) {
        nodes.push_back(block.counter);
        continue;
      }
      if (owner != nullptr) {
        for (const FlowGraph::Call& call : block.calls) {
          const FunctionId id = binary_.FunctionAt(call.callee);
          if (id != kNoFunction) owner->callees.push_back(id);
        }
        owner->sanitizer_checks += block.reports && block.successors.empty();
      }
      for (const uint32_t next : block.successors) {
        if (reached.size() < kMaxBlocksSearched &&
            std::exchange(last_search_[next], search_) != search_)
          reached.push_back(next);
      }
    }
    return nodes;
  }

  const BinaryModel& binary_;
  const std::vector<FlowGraph::Block> blocks_;
  std::vector<uint32_t> last_search_;  // By block.
  uint32_t search_ = 0;
};

}  // namespace

BlockGraph BuildBlockGraph(const BinaryModel& binary, FunctionId function,
                           absl::Span<const Instruction> code) {
  if (code.empty()) return {};
  BlockGraph graph;
  std::vector<uintptr_t> pcs;
  for (const EdgeId edge : binary.EdgesOf(function)) {
    graph.nodes.push_back({edge, {}, {}, {}});
    pcs.push_back(binary.EdgePc(edge));
  }
  if (pcs.empty()) return {};
  const auto kind_of = [&](uintptr_t callee) {
    return binary.IsSanitizerReport(callee) ? Callee::kSanitizerReport
                                            : Callee::kOrdinary;
  };
  Folder(binary,
         BuildFlowGraph(hooks::ObjectAt(code[0].address), code, pcs, kind_of))
      .Fill(graph.nodes);
  return graph;
}

}  // namespace cerebro
