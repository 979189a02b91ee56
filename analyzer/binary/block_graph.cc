#include "analyzer/binary/block_graph.h"

#include <algorithm>
#include <utility>

#include "analyzer/binary/machine_code.h"

namespace cerebro {
namespace {

constexpr uint32_t kNone = UINT32_MAX;
// Bounds on each search, so that a giant function takes linear time.
constexpr size_t kMaxBlocksSearched = 512;
constexpr size_t kMaxStepsBack = 8;

struct Block {
  uintptr_t address;
  uint32_t node = kNone;
  uint32_t predecessor = kNone;  // The first that was seen.
  std::vector<uint32_t> successors = {};
  std::vector<FunctionId> callees = {};
  bool reports = false;  // To a sanitizer.
  uint32_t last_search = 0;
};

class Builder {
 public:
  Builder(const BinaryModel& binary, FunctionId function,
          absl::Span<const Instruction> code)
      : binary_(binary), function_(function), code_(code) {}

  BlockGraph Build() {
    FindBlocks();
    LinkBlocks();
    for (uint32_t block = 0; block < blocks_.size(); ++block) {
      if (blocks_[block].node == kNone) continue;
      BlockGraph::Node& node = graph_.nodes[blocks_[block].node];
      node.successors = FirstNodesAfter(block, &node);
      // A sanitizer's branches come together again, and decide nothing.
      uint32_t branch = blocks_[block].predecessor;
      for (size_t step = 0;
           branch != kNone && node.rivals.empty() && step < kMaxStepsBack;
           ++step) {
        node.rivals = FirstNodesAfter(branch, nullptr);
        std::erase(node.rivals, blocks_[block].node);
        branch =
            blocks_[branch].node == kNone ? blocks_[branch].predecessor : kNone;
      }
    }
    return std::move(graph_);
  }

 private:
  bool IsInside(uintptr_t address) const {
    return address >= code_.front().address && address <= code_.back().address;
  }

  uint32_t BlockAt(uintptr_t address) const {
    return std::upper_bound(
               blocks_.begin(), blocks_.end(), address,
               [](uintptr_t a, const Block& b) { return a < b.address; }) -
           blocks_.begin() - 1;
  }

  void FindBlocks() {
    std::vector<uintptr_t> starts = {code_.front().address};
    for (const EdgeId edge : binary_.EdgesOf(function_)) {
      graph_.nodes.push_back({edge, {}, {}, {}});
      starts.push_back(binary_.EdgePc(edge));
    }
    for (const Instruction& instruction : code_) {
      const bool reports = instruction.kind == Instruction::kCall &&
                           binary_.IsSanitizerReport(Callee(instruction));
      if (instruction.kind < Instruction::kBranch && !reports) continue;
      starts.push_back(instruction.address + instruction.size);
      starts.push_back(instruction.target());
    }
    std::erase_if(starts, [this](uintptr_t it) { return !IsInside(it); });
    std::sort(starts.begin(), starts.end());
    starts.erase(std::unique(starts.begin(), starts.end()), starts.end());
    for (const uintptr_t start : starts) blocks_.push_back({start});
    for (uint32_t node = 0; node < graph_.nodes.size(); ++node) {
      const uintptr_t pc = binary_.EdgePc(graph_.nodes[node].edge);
      if (IsInside(pc)) blocks_[BlockAt(pc)].node = node;
    }
  }

  uintptr_t Callee(const Instruction& call) const {
    return call.target() != 0 ? FollowPlt(object_, call.target()) : 0;
  }

  void Link(uint32_t from, uint32_t to) {
    blocks_[from].successors.push_back(to);
    if (blocks_[to].predecessor == kNone) blocks_[to].predecessor = from;
  }

  void LinkBlocks() {
    std::vector<uint32_t> switches;
    uint32_t block = 0;
    for (const Instruction& instruction : code_) {
      const Instruction::Kind kind = instruction.kind;
      const uintptr_t target = instruction.target();
      if (kind == Instruction::kCall ||
          (target != 0 && kind == Instruction::kJump && !IsInside(target))) {
        const uintptr_t callee = Callee(instruction);
        blocks_[block].reports |= binary_.IsSanitizerReport(callee);
        if (const FunctionId id = binary_.FunctionAt(callee); id != kNoFunction)
          blocks_[block].callees.push_back(id);
      } else if (kind == Instruction::kJump && target == 0) {
        switches.push_back(block);
      } else if (kind >= Instruction::kBranch && IsInside(target)) {
        Link(block, BlockAt(target));
      }
      if (block + 1 == blocks_.size() ||
          instruction.address + instruction.size < blocks_[block + 1].address)
        continue;
      if (kind < Instruction::kJump && !blocks_[block].reports)
        Link(block, block + 1);
      ++block;
    }
    // A case is a block that nothing else leads to, mostly behind its switch.
    for (block = 1; block < blocks_.size() && !switches.empty(); ++block) {
      if (blocks_[block].predecessor != kNone) continue;
      const auto after =
          std::lower_bound(switches.begin(), switches.end(), block);
      Link(after == switches.begin() ? *after : after[-1], block);
    }
  }

  // Also adds what lies on the way to `owner`, if there is one.
  std::vector<uint32_t> FirstNodesAfter(uint32_t start,
                                        BlockGraph::Node* owner) {
    ++search_;
    std::vector<uint32_t> nodes;
    std::vector<uint32_t> reached = {start};
    blocks_[start].last_search = search_;
    for (size_t i = 0; i < std::min(reached.size(), kMaxBlocksSearched); ++i) {
      const Block& block = blocks_[reached[i]];
      if (i > 0 && block.node != kNone) {
        nodes.push_back(block.node);
        continue;
      }
      if (owner != nullptr) {
        owner->callees.insert(owner->callees.end(), block.callees.begin(),
                              block.callees.end());
        owner->sanitizer_checks += block.reports;
      }
      for (const uint32_t next : block.successors) {
        if (reached.size() < kMaxBlocksSearched &&
            std::exchange(blocks_[next].last_search, search_) != search_)
          reached.push_back(next);
      }
    }
    return nodes;
  }

  const BinaryModel& binary_;
  const FunctionId function_;
  const absl::Span<const Instruction> code_;
  const hooks::LoadedObject object_ = hooks::ObjectAt(code_.front().address);
  std::vector<Block> blocks_;  // By address.
  BlockGraph graph_;
  uint32_t search_ = 0;
};

}  // namespace

BlockGraph BuildBlockGraph(const BinaryModel& binary, FunctionId function,
                           absl::Span<const Instruction> code) {
  if (code.empty() || binary.EdgesOf(function).empty()) return {};
  return Builder(binary, function, code).Build();
}

}  // namespace cerebro
