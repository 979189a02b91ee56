#ifndef CEREBRO_ANALYZER_BINARY_DISASSEMBLER_H_
#define CEREBRO_ANALYZER_BINARY_DISASSEMBLER_H_

#include <cstddef>
#include <cstdint>
#include <vector>

// Decodes x86-64 or AArch64 code, with Capstone. On other processors nothing is
// found.

namespace cerebro {

struct Operand {
  enum Kind : uint8_t { kNone, kRegister, kVector, kImmediate, kMemory };
  static constexpr int8_t kNoRegister = -1;

  Kind kind = kNone;
  uint8_t size = 0;  // In bytes.
  // A vector register's number; or for a register or an address's base and
  // index, the place among a signal context's general registers.
  int8_t base = kNoRegister;
  int8_t index = kNoRegister;
  uint8_t scale = 0;
  // An immediate, or a displacement. One from the instruction is made absolute.
  uint64_t value = 0;

  bool is_fixed_address() const {
    return kind == kMemory && base == kNoRegister && index == kNoRegister;
  }
};

struct Instruction {
  enum Kind : uint8_t {
    kOther,
    kMove,  // Of an integer or a vector, perhaps widened.
    kLoadAddress,
    kMoveFloat,
    kCompareFloats,
    kCompareVectors,   // Or the difference that such a compare starts with.
    kCompareIntegers,  // Likewise.
    kNop,
    kCall,
    kBranch,
    kJump,
    kReturn,
    kTrap,
  };

  uintptr_t address;
  uint8_t size;
  Kind kind;
  Operand operands[2];  // The destination first.

  // Where a call, a branch or a jump goes; 0 if it is indirect.
  uintptr_t target() const {
    return operands[0].kind == Operand::kImmediate ? operands[0].value : 0;
  }
};

// The code must be readable. Where instructions differ in length, returns
// nothing unless all decode and each of their own jumps lands on one.
std::vector<Instruction> Disassemble(uintptr_t code, size_t size);

}  // namespace cerebro

#endif  // CEREBRO_ANALYZER_BINARY_DISASSEMBLER_H_
