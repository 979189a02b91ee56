#include "analyzer/binary/jump_tables.h"

#include <algorithm>
#include <utility>

#include "analyzer/binary/flow_graph.h"
#include "analyzer/binary/machine_code.h"

namespace cerebro {
namespace {

// How far ahead of its jump an entry is loaded.
constexpr size_t kMaxStepsBack = 8;

struct Table {
  uintptr_t address;
  uintptr_t named_at;
  int8_t base;  // The register that holds it.
  bool is_relative;
};

bool StartsInstruction(absl::Span<const Instruction> code, uintptr_t address) {
  const auto next = std::partition_point(
      code.begin(), code.end(),
      [address](const Instruction& it) { return it.address < address; });
  return next != code.begin() && next != code.end() && next->address == address;
}

// 0 if that is no entry.
uintptr_t EntryAt(const hooks::LoadedObject& object,
                  absl::Span<const Instruction> code, const Table& table,
                  uintptr_t at) {
  if (!IsReadable(object, at, table.is_relative ? 4 : 8)) return 0;
  const uintptr_t target = table.is_relative
                               ? table.address + ReadAt<int32_t>(at)
                               : Relocated(object, ReadAt<uintptr_t>(at));
  return StartsInstruction(code, target) ? target : 0;
}

std::vector<Table> FindTables(const hooks::LoadedObject& object,
                              absl::Span<const Instruction> code) {
  std::vector<Table> tables;
  for (const Instruction& instruction : code) {
    for (const Operand& operand : instruction.operands) {
      if (operand.kind != Operand::kMemory || operand.base >= 0) continue;
      const bool is_loaded = instruction.kind == Instruction::kLoadAddress;
      for (const bool is_relative : {true, false}) {
        const Table table = {
            Relocated(object, operand.value), instruction.address,
            is_loaded ? instruction.operands[0].base : Operand::kNoRegister,
            is_relative};
        if (EntryAt(object, code, table, table.address) == 0) continue;
        tables.push_back(table);
        break;
      }
    }
  }
  return tables;
}

// The address may have been loaded far ahead, outside a loop.
const Table* TableOf(absl::Span<const Instruction> code, size_t jump,
                     const std::vector<Table>& tables) {
  for (size_t back = 0; back <= std::min(jump, kMaxStepsBack); ++back) {
    for (const Operand& entry : code[jump - back].operands) {
      if (entry.kind != Operand::kMemory || entry.scale < 4) continue;
      const auto rank = [&](const Table& it) {
        return std::pair(it.base == entry.base,
                         it.named_at <= code[jump].address ? it.named_at : 0);
      };
      const auto best =
          std::max_element(tables.begin(), tables.end(),
                           [&](auto& a, auto& b) { return rank(a) < rank(b); });
      return best != tables.end() ? &*best : nullptr;
    }
  }
  return nullptr;
}

}  // namespace

Cases FindCases(const hooks::LoadedObject& object,
                absl::Span<const Instruction> code) {
  Cases cases;
  std::vector<Table> tables;
  bool has_looked = false;
  for (size_t jump = 0; jump < code.size(); ++jump) {
    if (code[jump].kind != Instruction::kJump || code[jump].target() != 0)
      continue;
    if (!std::exchange(has_looked, true)) tables = FindTables(object, code);
    const Table* table = TableOf(code, jump, tables);
    if (table == nullptr) continue;
    uintptr_t end = UINTPTR_MAX;
    for (const Table& other : tables) {
      if (other.address > table->address) end = std::min(end, other.address);
    }
    std::vector<uintptr_t>& targets = cases[code[jump].address];
    for (uintptr_t at = table->address; at < end;
         at += table->is_relative ? 4 : 8) {
      const uintptr_t target = EntryAt(object, code, *table, at);
      if (target == 0) break;
      targets.push_back(target);
    }
    std::sort(targets.begin(), targets.end());
    targets.erase(std::unique(targets.begin(), targets.end()), targets.end());
  }
  return cases;
}

}  // namespace cerebro
