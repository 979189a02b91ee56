// A switch compares, loads an entry, adds it to an origin in the function, and
// jumps:
//
//   cmp w8, 7;  b.hi other;  adr x10, origin;  ldrb w11, [x9, x8]
//   add x10, x10, x11, lsl 2;  br x10
//
// A computed goto loads the address itself.

#include "analyzer/binary/jump_tables.h"

#include <algorithm>

#include "analyzer/binary/flow_graph.h"
#include "analyzer/binary/machine_code.h"

namespace cerebro {
namespace {

// How far ahead of its jump an entry is loaded, and its index compared.
constexpr size_t kMaxStepsBack = 12;
constexpr size_t kMaxEntries = size_t{1} << 16;

struct Table {
  Operand entry;
  uintptr_t origin = 0;
  int shift = -1;
  bool is_signed = false;
  size_t count = kMaxEntries;
};

Table ReadDispatch(absl::Span<const Instruction> code, size_t jump) {
  Table table;
  for (size_t back = 1; back <= std::min(jump, kMaxStepsBack); ++back) {
    const Instruction& instruction = code[jump - back];
    const Operand& source = instruction.operands[1];
    const auto word = ReadAt<uint32_t>(instruction.address);
    if (instruction.kind >= Instruction::kJump) break;
    if (table.shift < 0 && word >> 24 == 0x8B) {  // add, of two registers
      table.is_signed = (word >> 21 & 1) != 0 && (word >> 15 & 1) != 0;
      table.shift = word >> 10 & 7;
    } else if (table.origin == 0 && (word & 0x9F000000) == 0x10000000 &&
               source.value - code[0].address < code.size() * sizeof(word)) {
      table.origin = source.value;  // adr
    } else if (table.entry.kind == Operand::kNone &&
               instruction.kind == Instruction::kMove && source.index >= 0) {
      table.entry = source;
    } else if (instruction.kind == Instruction::kCompareIntegers &&
               source.kind == Operand::kImmediate) {
      table.count = source.value + 1;
      break;
    }
  }
  return table;
}

// The address may have been loaded far ahead, outside a loop.
uintptr_t AddressIn(int8_t base, absl::Span<const Instruction> code,
                    size_t jump) {
  for (size_t back = 1; back < code.size(); ++back) {
    const Instruction& it = code[(jump + code.size() - back) % code.size()];
    if (it.kind == Instruction::kLoadAddress && it.operands[0].base == base)
      return it.operands[1].value;
  }
  return 0;
}

uintptr_t EntryAt(const hooks::LoadedObject& object, const Table& table,
                  uintptr_t at) {
  const auto from_origin = [&](int64_t entry) {
    return table.origin + entry * (1 << std::max(table.shift, 0));
  };
  switch (table.entry.size) {
    case sizeof(uint8_t):
      return from_origin(table.is_signed ? ReadAt<int8_t>(at)
                                         : ReadAt<uint8_t>(at));
    case sizeof(uint16_t):
      return from_origin(table.is_signed ? ReadAt<int16_t>(at)
                                         : ReadAt<uint16_t>(at));
    case sizeof(uint32_t):
      return from_origin(ReadAt<int32_t>(at));
    default:
      return Relocated(object, ReadAt<uintptr_t>(at));
  }
}

}  // namespace

Cases FindCases(const hooks::LoadedObject& object,
                absl::Span<const Instruction> code) {
  Cases cases;
  for (size_t jump = 0; jump < code.size(); ++jump) {
    if (code[jump].kind != Instruction::kJump ||
        code[jump].operands[0].kind != Operand::kRegister)
      continue;
    Table table = ReadDispatch(code, jump);
    if (table.entry.kind == Operand::kNone) continue;
    const uintptr_t begin = AddressIn(table.entry.base, code, jump);
    if (table.origin == 0) table.origin = begin;
    if (table.entry.size == sizeof(uintptr_t)) table.count = kMaxEntries;
    uintptr_t end = begin + table.count * table.entry.size;
    for (const Instruction& it : code) {
      if (it.kind == Instruction::kLoadAddress && it.operands[1].value > begin)
        end = std::min(end, it.operands[1].value);
    }
    std::vector<uintptr_t> targets;
    for (uintptr_t at = begin;
         at < end && IsReadable(object, at, table.entry.size);
         at += table.entry.size) {
      const uintptr_t target = EntryAt(object, table, at);
      if (target <= code.front().address || target > code.back().address) break;
      targets.push_back(target);
    }
    std::sort(targets.begin(), targets.end());
    targets.erase(std::unique(targets.begin(), targets.end()), targets.end());
    if (!targets.empty()) cases[code[jump].address] = std::move(targets);
  }
  return cases;
}

}  // namespace cerebro
