#include "analyzer/binary/flow_graph.h"

#include <algorithm>

#include "analyzer/binary/jump_tables.h"
#include "analyzer/binary/machine_code.h"

namespace cerebro {
namespace {

using Block = FlowGraph::Block;

// Smaller immediates are numbers, wherever the object was linked for.
constexpr uint64_t kLeastFixedAddress = 0x200000;

class Builder {
 public:
  Builder(const hooks::LoadedObject& object, absl::Span<const Instruction> code,
          absl::FunctionRef<Callee(uintptr_t)> kind_of)
      : object_(object),
        code_(code),
        kind_of_(kind_of),
        cases_(FindCases(object, code)) {}

  FlowGraph Build(absl::Span<const uintptr_t> counter_pcs) {
    FindBlocks(counter_pcs);
    uint32_t block = 0;
    for (const Instruction& instruction : code_) {
      while (block + 1 < blocks_.size() &&
             blocks_[block + 1].address <= instruction.address)
        ++block;
      Read(instruction, block);
    }
    // A counted block has one way in, so the call before it cannot be another.
    for (const uint32_t from : ends_in_call_) {
      const Block& next = blocks_[from + 1];
      if (next.is_counted() && !next.predecessors.empty()) {
        blocks_[from].leaves = true;
      } else {
        Link(from, from + 1);
      }
    }
    for (Block& it : blocks_) {
      it.reports |= !it.is_counted() && it.successors.size() == 1 &&
                    blocks_[it.successors[0]].reports;
    }
    return std::move(graph_);
  }

 private:
  bool IsInside(uintptr_t address) const {
    return address >= code_.front().address && address <= code_.back().address;
  }

  uintptr_t CalleeOf(const Instruction& call) const {
    if (call.target() != 0) return FollowPlt(object_, call.target());
    const Operand& slot = call.operands[0];  // -fno-plt
    return slot.is_fixed_address() &&
                   IsReadable(object_, slot.value, sizeof(uintptr_t))
               ? ReadAt<uintptr_t>(slot.value)
               : 0;
  }

  Callee KindOf(const Instruction& instruction) const {
    return instruction.kind == Instruction::kCall
               ? kind_of_(CalleeOf(instruction))
               : Callee::kOrdinary;
  }

  void FindBlocks(absl::Span<const uintptr_t> counter_pcs) {
    std::vector<uintptr_t> starts(counter_pcs.begin(), counter_pcs.end());
    starts.push_back(code_.front().address);
    for (const auto& [jump, targets] : cases_)
      starts.insert(starts.end(), targets.begin(), targets.end());
    for (const Instruction& instruction : code_) {
      if (instruction.kind >= Instruction::kBranch) {
        starts.push_back(instruction.target());
      } else if (KindOf(instruction) == Callee::kOrdinary) {
        continue;
      }
      starts.push_back(instruction.address + instruction.size);
    }
    std::erase_if(starts, [this](uintptr_t it) { return !IsInside(it); });
    std::sort(starts.begin(), starts.end());
    starts.erase(std::unique(starts.begin(), starts.end()), starts.end());
    blocks_.reserve(starts.size());
    for (const uintptr_t start : starts) blocks_.push_back({start, start});
    for (uint32_t counter = 0; counter < counter_pcs.size(); ++counter) {
      if (IsInside(counter_pcs[counter]))
        blocks_[graph_.BlockAt(counter_pcs[counter])].counter = counter;
    }
  }

  void Link(uint32_t from, uint32_t to) {
    blocks_[from].successors.push_back(to);
    blocks_[to].predecessors.push_back(from);
  }

  void Read(const Instruction& instruction, uint32_t index) {
    Block& block = blocks_[index];
    const Instruction::Kind kind = instruction.kind;
    block.last = instruction.address;
    block.end = instruction.address + instruction.size;
    block.is_padding &= kind == Instruction::kNop;
    const auto cases = kind == Instruction::kJump
                           ? cases_.find(instruction.address)
                           : cases_.end();
    if (cases != cases_.end()) {
      for (const uintptr_t it : cases->second) Link(index, graph_.BlockAt(it));
    } else if (kind >= Instruction::kBranch && IsInside(instruction.target())) {
      Link(index, graph_.BlockAt(instruction.target()));
    } else if (kind >= Instruction::kCall && kind <= Instruction::kJump) {
      block.calls.push_back({block.end, CalleeOf(instruction)});
      block.leaves |= kind != Instruction::kCall;
    } else if (kind != Instruction::kNop) {
      NoteMentions(instruction, block);
    }
    const bool is_last = index + 1 == blocks_.size();
    if (!is_last && block.end < blocks_[index + 1].address) return;
    if (is_last && &instruction != &code_.back()) return;
    const Callee callee = KindOf(instruction);
    block.reports = callee == Callee::kSanitizerReport;
    if (block.reports || kind == Instruction::kJump) return;
    if (is_last || kind > Instruction::kJump || callee != Callee::kOrdinary) {
      block.leaves = true;
    } else if (kind == Instruction::kCall) {
      ends_in_call_.push_back(index);
    } else if (!block.is_padding || !block.predecessors.empty() ||
               (index > 0 && !ends_in_call_.empty() &&
                ends_in_call_.back() == index - 1)) {
      Link(index, index + 1);
    }
  }

  void NoteMentions(const Instruction& instruction, Block& block) const {
    for (const Operand& operand : instruction.operands) {
      if (operand.value < kLeastFixedAddress) continue;
      const uintptr_t address = Relocated(object_, operand.value);
      if (!IsInside(address) && object_.SegmentOf(address) != nullptr)
        block.mentions.push_back(address);
    }
  }

  const hooks::LoadedObject& object_;
  const absl::Span<const Instruction> code_;
  const absl::FunctionRef<Callee(uintptr_t)> kind_of_;
  const Cases cases_;
  FlowGraph graph_;
  std::vector<Block>& blocks_ = graph_.blocks;
  std::vector<uint32_t> ends_in_call_;
};

}  // namespace

uint32_t FlowGraph::BlockAt(uintptr_t address) const {
  return std::partition_point(
             blocks.begin(), blocks.end(),
             [address](const Block& it) { return it.address <= address; }) -
         blocks.begin() - 1;
}

FlowGraph BuildFlowGraph(const hooks::LoadedObject& object,
                         absl::Span<const Instruction> code,
                         absl::Span<const uintptr_t> counter_pcs,
                         absl::FunctionRef<Callee(uintptr_t)> kind_of) {
  return Builder(object, code, kind_of).Build(counter_pcs);
}

}  // namespace cerebro
