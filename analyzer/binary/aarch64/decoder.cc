// AArch64 builds addresses and wide constants in registers, from several
// instructions. The one that completes such a value gets it as its operand.

#include "analyzer/binary/decoder.h"

#include <array>
#include <bit>
#include <optional>
#include <utility>

#include "analyzer/binary/machine_code.h"

CEREBRO_LEAVE_OUT(X86)

namespace cerebro {
namespace {

constexpr int8_t kFramePointer = 29;
constexpr int8_t kStackPointer = 31;
constexpr int kLastScratchRegister = 18;

Operand Immediate(uint64_t value, uint8_t size) {
  return {.kind = Operand::kImmediate, .size = size, .value = value};
}

Operand FixedAddress(uintptr_t address, uint8_t size) {
  return {.kind = Operand::kMemory, .size = size, .value = address};
}

Operand Register(unsigned name) {
  constexpr struct {
    arm64_reg first, last;
    Operand::Kind kind;
    uint8_t size;
    int8_t number;
  } kBanks[] = {
      {ARM64_REG_X0, ARM64_REG_X28, Operand::kRegister, 8, 0},
      {ARM64_REG_W0, ARM64_REG_W30, Operand::kRegister, 4, 0},
      {ARM64_REG_X29, ARM64_REG_X29, Operand::kRegister, 8, kFramePointer},
      {ARM64_REG_X30, ARM64_REG_X30, Operand::kRegister, 8, 30},
      {ARM64_REG_SP, ARM64_REG_SP, Operand::kRegister, 8, kStackPointer},
      {ARM64_REG_XZR, ARM64_REG_XZR, Operand::kImmediate, 8, -1},
      {ARM64_REG_WZR, ARM64_REG_WZR, Operand::kImmediate, 4, -1},
      {ARM64_REG_S0, ARM64_REG_S31, Operand::kVector, 4, 0},
      {ARM64_REG_D0, ARM64_REG_D31, Operand::kVector, 8, 0},
      {ARM64_REG_Q0, ARM64_REG_Q31, Operand::kVector, 16, 0},
      {ARM64_REG_V0, ARM64_REG_V31, Operand::kVector, 16, 0}};
  for (const auto& bank : kBanks) {
    if (name >= bank.first && name <= bank.last) {
      return {.kind = bank.kind,
              .size = bank.size,
              .base = static_cast<int8_t>(bank.number + name - bank.first)};
    }
  }
  return {};
}

Operand Convert(const cs_arm64_op& from) {
  if (from.type == ARM64_OP_REG) return Register(from.reg);
  if (from.type == ARM64_OP_IMM)
    return Immediate(static_cast<uint64_t>(from.imm) << from.shift.value, 8);
  if (from.type != ARM64_OP_MEM) return {};
  const Operand index = Register(from.mem.index);
  return {.kind = Operand::kMemory,
          .base = Register(from.mem.base).base,
          .index = index.base,
          .scale = static_cast<uint8_t>(1 << from.shift.value),
          .value = static_cast<uint64_t>(int64_t{from.mem.disp})};
}

class Reader {
 public:
  void Add(const cs_insn& decoded) {
    const cs_arm64& details = decoded.detail->arm64;
    Instruction& added = Skip(decoded.address);
    auto& [to, from] = added.operands;
    if (details.op_count > 0) to = Convert(details.operands[0]);
    const Operand second =
        details.op_count > 1 ? Convert(details.operands[1]) : Operand();
    const Operand last = details.op_count > 0
                             ? Convert(details.operands[details.op_count - 1])
                             : Operand();
    switch (decoded.id) {
      case ARM64_INS_B:
        added.kind = details.cc == ARM64_CC_INVALID || details.cc == ARM64_CC_AL
                         ? Instruction::kJump
                         : Instruction::kBranch;
        return;
      case ARM64_INS_CBZ:
      case ARM64_INS_CBNZ:
      case ARM64_INS_TBZ:
      case ARM64_INS_TBNZ:
        added.kind = Instruction::kBranch;
        to = last;
        return;
      case ARM64_INS_BR:
      case ARM64_INS_BLR:
      case ARM64_INS_BL:
        return ReadCall(added, decoded.id != ARM64_INS_BR);
      case ARM64_INS_RET:
        added.kind = Instruction::kReturn;
        return;
      case ARM64_INS_BRK:
      case ARM64_INS_HLT:
        added.kind = Instruction::kTrap;
        return;
      case ARM64_INS_NOP:
        added.kind = Instruction::kNop;
        return;
      case ARM64_INS_FCMP:
      case ARM64_INS_FCMPE:
      case ARM64_INS_FCCMP:
      case ARM64_INS_FCCMPE:
        added.kind = Instruction::kCompareFloats;
        from = second.kind == Operand::kVector ? second : Immediate(0, to.size);
        return;
      case ARM64_INS_CMP:
      case ARM64_INS_CCMP:
        added.kind = Instruction::kCompareIntegers;
        from = second;
        return;
      case ARM64_INS_CMN:
      case ARM64_INS_TST:
      case ARM64_INS_STP:
        return;
      case ARM64_INS_STR:
      case ARM64_INS_STUR:
      case ARM64_INS_STRH:
      case ARM64_INS_STURH:
      case ARM64_INS_STRB:
      case ARM64_INS_STURB:
        added.kind = Instruction::kMove;
        from = std::exchange(to, Resolve(second, AccessSize(added, to)));
        return;
      default:
        return ReadAssignment(added, decoded, second, last);
    }
  }

  Instruction& Skip(uintptr_t address) {
    return code.emplace_back(
        Instruction{address, sizeof(CodeUnit), Instruction::kOther, {}});
  }

  std::vector<Instruction> code;

 private:
  // What the instructions so far, in the order in which they lie, have left in
  // a general register.
  struct Content {
    enum Kind : uint8_t { kUnknown, kNumber, kAddress, kLoaded };
    Kind kind = kUnknown;
    uint64_t value = 0;  // For kLoaded, from where.
    size_t instruction = 0;
  };

  Content ContentOf(const Operand& operand) const {
    return operand.kind != Operand::kVector && operand.base >= 0
               ? contents_[operand.base]
               : Content();
  }

  static uint8_t AccessSize(const Instruction& access, const Operand& value) {
    const auto word = ReadAt<uint32_t>(access.address);
    return value.kind == Operand::kVector ? value.size : 1 << (word >> 30);
  }

  Operand Resolve(Operand memory, uint8_t size) const {
    if (memory.kind == Operand::kImmediate)
      return FixedAddress(memory.value, size);
    const Content base = ContentOf(memory);
    if (base.kind == Content::kAddress && memory.index < 0)
      return FixedAddress(base.value + memory.value, size);
    memory.size = size;
    return memory;
  }

  void ReadCall(Instruction& added, bool returns) {
    added.kind = returns ? Instruction::kCall : Instruction::kJump;
    const Content through = ContentOf(added.operands[0]);
    if (through.kind == Content::kLoaded)
      added.operands[0] = FixedAddress(through.value, sizeof(uintptr_t));
    if (returns)
      std::fill_n(contents_.begin(), kLastScratchRegister, Content());
  }

  // Of an instruction that sets its first operand.
  void ReadAssignment(Instruction& added, const cs_insn& decoded,
                      const Operand& second, const Operand& last) {
    auto& [to, from] = added.operands;
    const auto word = ReadAt<uint32_t>(added.address);
    Content content = {.instruction = code.size() - 1};
    const auto set = [&](Instruction::Kind kind, Content::Kind holds,
                         const Operand& source) {
      added.kind = kind;
      from = source;
      content.kind = holds;
      content.value = source.value;
    };
    const auto set_number = [&](uint64_t value) {
      if (to.size == sizeof(uint32_t)) value = static_cast<uint32_t>(value);
      set(Instruction::kMove, Content::kNumber, Immediate(value, to.size));
    };
    switch (decoded.id) {
      case ARM64_INS_ADRP:
        content = {Content::kAddress, second.value};
        break;
      case ARM64_INS_ADR:
        set(Instruction::kLoadAddress, Content::kAddress,
            FixedAddress(second.value, 0));
        break;
      case ARM64_INS_ADD:
        if (ContentOf(second).kind == Content::kAddress &&
            last.kind == Operand::kImmediate) {
          set(Instruction::kLoadAddress, Content::kAddress,
              FixedAddress(ContentOf(second).value + last.value, 0));
        }
        break;
      case ARM64_INS_MOV:
      case ARM64_INS_MOVZ:
      case ARM64_INS_MOVN:
      case ARM64_INS_ORR:
        if (second.kind == Operand::kImmediate &&
            last.kind == Operand::kImmediate)
          set_number(decoded.id == ARM64_INS_MOVN ? ~last.value : last.value);
        break;
      case ARM64_INS_MOVK:
        if (const Content before = ContentOf(to);
            before.kind == Content::kNumber) {
          const int shift = 16 * (word >> 21 & 3);
          set_number((before.value & ~(uint64_t{0xFFFF} << shift)) |
                     second.value);
          code[before.instruction].kind = Instruction::kOther;
          code[before.instruction].operands[1] = {};
        }
        break;
      case ARM64_INS_FMOV:
        if (const auto bits = FloatBits(decoded, to, second))
          set(Instruction::kMoveFloat, {}, Immediate(*bits, to.size));
        break;
      case ARM64_INS_LDR:
      case ARM64_INS_LDUR:
      case ARM64_INS_LDRB:
      case ARM64_INS_LDURB:
      case ARM64_INS_LDRSB:
      case ARM64_INS_LDRH:
      case ARM64_INS_LDURH:
      case ARM64_INS_LDRSH:
      case ARM64_INS_LDRSW: {
        const Operand source = Resolve(
            second, second.kind == Operand::kImmediate ? to.size
                                                       : AccessSize(added, to));
        set(to.kind == Operand::kVector && to.size <= sizeof(double)
                ? Instruction::kMoveFloat
                : Instruction::kMove,
            source.is_fixed_address() ? Content::kLoaded : Content::kUnknown,
            source);
        break;
      }
      case ARM64_INS_EOR:
      case ARM64_INS_CMEQ:
      case ARM64_INS_SBC:
        if (to.kind == Operand::kRegister) contents_[to.base] = {};
        added.kind = to.kind == Operand::kVector
                         ? Instruction::kCompareVectors
                         : Instruction::kCompareIntegers;
        to = second;
        from = last;
        return;
      case ARM64_INS_SUB:
        if (decoded.detail->arm64.update_flags)
          set(Instruction::kCompareIntegers, {}, last);
        break;
      case ARM64_INS_LDP:
        if (second.kind == Operand::kRegister) contents_[second.base] = {};
        break;
      default:
        break;
    }
    if (to.kind == Operand::kRegister) contents_[to.base] = content;
  }

  std::optional<uint64_t> FloatBits(const cs_insn& move, const Operand& to,
                                    const Operand& second) const {
    const cs_arm64_op& source = move.detail->arm64.operands[1];
    if (to.kind != Operand::kVector || to.size > sizeof(double)) return {};
    if (source.type == ARM64_OP_FP) {
      return to.size == sizeof(double)
                 ? std::bit_cast<uint64_t>(source.fp)
                 : std::bit_cast<uint32_t>(static_cast<float>(source.fp));
    }
    const Content content = ContentOf(second);
    if (content.kind == Content::kNumber) return content.value;
    return {};
  }

  std::array<Content, 32> contents_;
};

}  // namespace

std::vector<Instruction> Disassemble(uintptr_t code, size_t size) {
  static const Decoder decoder(CS_ARCH_ARM64, CS_MODE_LITTLE_ENDIAN);
  Reader reader;
  for (uintptr_t at = code; at + sizeof(CodeUnit) <= code + size;
       at += sizeof(CodeUnit)) {
    const auto* bytes = reinterpret_cast<const uint8_t*>(at);
    size_t left = sizeof(CodeUnit);
    uint64_t address = at;
    // An instruction that is newer than Capstone is no longer than the others.
    if (cs_disasm_iter(decoder.handle, &bytes, &left, &address,
                       decoder.decoded)) {
      reader.Add(*decoder.decoded);
    } else {
      reader.Skip(at);
    }
  }
  return std::move(reader.code);
}

}  // namespace cerebro
