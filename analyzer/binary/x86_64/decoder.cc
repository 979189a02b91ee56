#include "analyzer/binary/decoder.h"

#include <ucontext.h>

#include <algorithm>
#include <cstring>

#include "absl/strings/match.h"

CEREBRO_LEAVE_OUT(AArch64)

namespace cerebro {
namespace {

// The same for a register and its low parts.
int8_t NumberOf(unsigned name) {
  for (const unsigned first : {X86_REG_R8, X86_REG_R8D, X86_REG_R8W}) {
    if (name >= first && name < first + 8) return REG_R8 + name - first;
  }
  constexpr struct {
    x86_reg names[3];
    int8_t number;
  } kNamed[] = {{{X86_REG_RAX, X86_REG_EAX, X86_REG_AX}, REG_RAX},
                {{X86_REG_RBX, X86_REG_EBX, X86_REG_BX}, REG_RBX},
                {{X86_REG_RCX, X86_REG_ECX, X86_REG_CX}, REG_RCX},
                {{X86_REG_RDX, X86_REG_EDX, X86_REG_DX}, REG_RDX},
                {{X86_REG_RSI, X86_REG_ESI, X86_REG_SI}, REG_RSI},
                {{X86_REG_RDI, X86_REG_EDI, X86_REG_DI}, REG_RDI},
                {{X86_REG_RBP, X86_REG_EBP, X86_REG_BP}, REG_RBP},
                {{X86_REG_RSP, X86_REG_ESP, X86_REG_SP}, REG_RSP}};
  for (const auto& row : kNamed) {
    if (std::count(row.names, std::end(row.names), name) > 0) return row.number;
  }
  return Operand::kNoRegister;
}

// An address that the general registers do not give is of kind kNone.
Operand Convert(const cs_x86_op& from, uintptr_t next_instruction) {
  Operand to = {.size = from.size};
  if (from.type == X86_OP_IMM) {
    to.kind = Operand::kImmediate;
    to.value = from.imm;
  } else if (from.type == X86_OP_REG) {
    const bool is_vector =
        from.reg >= X86_REG_XMM0 && from.reg <= X86_REG_XMM15;
    to.kind = is_vector ? Operand::kVector : Operand::kRegister;
    to.base = is_vector ? from.reg - X86_REG_XMM0 : NumberOf(from.reg);
  } else if (from.type == X86_OP_MEM && from.mem.segment == X86_REG_INVALID) {
    const bool is_relative = from.mem.base == X86_REG_RIP;
    to.base = NumberOf(from.mem.base);
    to.index = NumberOf(from.mem.index);
    to.scale = from.mem.scale;
    to.value = from.mem.disp + (is_relative ? next_instruction : 0);
    if ((to.base >= 0 || is_relative || from.mem.base == X86_REG_INVALID) &&
        (to.index >= 0 || from.mem.index == X86_REG_INVALID))
      to.kind = Operand::kMemory;
  }
  return to;
}

Instruction::Kind KindOf(csh handle, const cs_insn& decoded) {
  switch (decoded.id) {
    case X86_INS_MOV:
    case X86_INS_MOVABS:
    case X86_INS_MOVZX:
    case X86_INS_MOVSX:
    case X86_INS_MOVAPS:
    case X86_INS_MOVUPS:
    case X86_INS_MOVDQA:
    case X86_INS_MOVDQU:
    case X86_INS_VMOVAPS:
    case X86_INS_VMOVUPS:
    case X86_INS_VMOVDQA:
    case X86_INS_VMOVDQU:
      return Instruction::kMove;
    case X86_INS_LEA:
      return Instruction::kLoadAddress;
    case X86_INS_MOVSS:
    case X86_INS_MOVSD:
    case X86_INS_VMOVSS:
    case X86_INS_VMOVSD:
      return Instruction::kMoveFloat;
    case X86_INS_COMISS:
    case X86_INS_COMISD:
    case X86_INS_UCOMISS:
    case X86_INS_UCOMISD:
    case X86_INS_VCOMISS:
    case X86_INS_VCOMISD:
    case X86_INS_VUCOMISS:
    case X86_INS_VUCOMISD:
      return Instruction::kCompareFloats;
    case X86_INS_PCMPEQB:
    case X86_INS_PCMPEQW:
    case X86_INS_PCMPEQD:
    case X86_INS_PCMPEQQ:
    case X86_INS_VPCMPEQB:
    case X86_INS_VPCMPEQW:
    case X86_INS_VPCMPEQD:
    case X86_INS_VPCMPEQQ:
    case X86_INS_PXOR:
    case X86_INS_VPXOR:
      return Instruction::kCompareVectors;
    case X86_INS_CMP:
    case X86_INS_XOR:
    case X86_INS_SBB:
      return Instruction::kCompareIntegers;
    case X86_INS_CALL:
      return Instruction::kCall;
    case X86_INS_JMP:
      return Instruction::kJump;
    case X86_INS_NOP:
      return Instruction::kNop;
    case X86_INS_RET:
      return Instruction::kReturn;
    case X86_INS_UD2:
    case X86_INS_INT3:
    case X86_INS_HLT:
      return Instruction::kTrap;
    default:
      // Each condition has a name of its own, as cmpltsd.
      if (const absl::string_view name =
              absl::NullSafeStringView(cs_insn_name(handle, decoded.id));
          absl::StartsWith(name, "cmp") &&
          (absl::EndsWith(name, "ss") || absl::EndsWith(name, "sd")))
        return Instruction::kCompareFloats;
      return cs_insn_group(handle, &decoded, CS_GRP_JUMP) ? Instruction::kBranch
                                                          : Instruction::kOther;
  }
}

bool JumpsLandWell(const std::vector<Instruction>& code) {
  return std::all_of(code.begin(), code.end(), [&](const Instruction& jump) {
    if (jump.kind != Instruction::kBranch && jump.kind != Instruction::kJump)
      return true;
    const auto next = std::partition_point(
        code.begin(), code.end(),
        [&](auto& it) { return it.address < jump.target(); });
    return next == code.begin() || next == code.end() ||
           next->address == jump.target();
  });
}

}  // namespace

std::vector<Instruction> Disassemble(uintptr_t code, size_t size) {
  static const Decoder decoder(CS_ARCH_X86, CS_MODE_64);
  std::vector<Instruction> instructions;
  // Up to Clang 16, UBSan starts a C++ function with a jump over its type.
  constexpr uint8_t kTypeSize = 8;
  if (size > kTypeSize && absl::string_view(reinterpret_cast<const char*>(code),
                                            4) == "\xEB\x06v2") {
    instructions.push_back({code, kTypeSize, Instruction::kNop, {}});
    code += kTypeSize;
    size -= kTypeSize;
  }
  const auto* bytes = reinterpret_cast<const uint8_t*>(code);
  for (uint64_t address = code; size > 0;) {
    if (!cs_disasm_iter(decoder.handle, &bytes, &size, &address,
                        decoder.decoded))
      return {};
    const cs_insn& decoded = *decoder.decoded;
    const cs_x86& x86 = decoded.detail->x86;
    Instruction& added = instructions.emplace_back(
        Instruction{decoded.address,
                    static_cast<uint8_t>(decoded.size),
                    KindOf(decoder.handle, decoded),
                    {}});
    if (x86.op_count > 0) added.operands[0] = Convert(x86.operands[0], address);
    if (x86.op_count > 1)
      added.operands[1] = Convert(x86.operands[x86.op_count - 1], address);
    if (added.kind == Instruction::kCompareFloats) {
      const char* const name = cs_insn_name(decoder.handle, decoded.id);
      added.operands[0].size = added.operands[1].size =
          name[std::strlen(name) - 1] == 'd' ? sizeof(double) : sizeof(float);
    }
  }
  return JumpsLandWell(instructions) ? instructions
                                     : std::vector<Instruction>();
}

}  // namespace cerebro
