#include "analyzer/binary/machine_code.h"

#include <array>
#include <csignal>
#include <utility>

namespace cerebro {
namespace {

constexpr uint32_t kJump = 0x14000000;            // b
constexpr uint32_t kCall = 0x94000000;            // bl
constexpr uint32_t kJumpToRegister = 0xD61F0000;  // br
constexpr uint32_t kCallToRegister = 0xD63F0000;  // blr
constexpr uint32_t kReturn = 0xD65F03C0;
constexpr uint32_t kLandingPad = 0xD503245F;  // bti c
constexpr uint32_t kOffsetMask = 0x03FFFFFF;
constexpr uint32_t kBaseMask = 31 << 5;
constexpr size_t kUnit = sizeof(CodeUnit);

uint32_t Field(uint32_t word, int shift, int width) {
  return (word >> shift) & ((1U << width) - 1);
}

int64_t SignedField(uint32_t word, int shift, int width) {
  return static_cast<int32_t>(word << (32 - shift - width)) >> (32 - width);
}

uintptr_t BranchTarget(uintptr_t at, uint32_t word) {
  return at + SignedField(word, 0, 26) * kUnit;
}

uintptr_t SkipLandingPad(uintptr_t code) {
  return ReadAt<uint32_t>(code) == kLandingPad ? code + kUnit : code;
}

// An address takes two instructions: adrp for its page, then an add or a load.
// This pairs them up, in the order in which they lie.
class Addresses {
 public:
  // Returns the address that the instruction completes, or 0.
  uintptr_t Read(uintptr_t at) {
    const auto word = ReadAt<uint32_t>(at);
    const uint32_t to = Field(word, 0, 5);
    const uintptr_t page = pages_[Field(word, 5, 5)];
    if ((word & 0x1F000000) == 0x10000000) {  // adr, adrp
      const int64_t offset = SignedField(word, 5, 19) * 4 + Field(word, 29, 2);
      const bool is_page = Field(word, 31, 1) != 0;
      pages_[to] = is_page ? (at & ~uintptr_t{4095}) + offset * 4096 : 0;
      return is_page ? 0 : at + offset;
    }
    const bool is_add = (word & 0xFFC00000) == 0x91000000;
    if (!is_add && (word & 0x3B400000) != 0x39400000) return 0;
    const bool is_vector = !is_add && Field(word, 26, 1) != 0;
    const uint32_t scale = is_add                                 ? 0
                           : is_vector && Field(word, 23, 1) != 0 ? 4
                                                                  : word >> 30;
    const uintptr_t address =
        page != 0 ? page + (Field(word, 10, 12) << scale) : 0;
    if (!is_vector) {
      pages_[to] = 0;
      slots_[to] = is_add ? 0 : address;
    }
    return address;
  }

  // Where the register that `branch` goes through was loaded from, or 0.
  uintptr_t TakeSlot(uint32_t branch) {
    return std::exchange(slots_[Field(branch, 5, 5)], 0);
  }

 private:
  std::array<uintptr_t, 32> pages_ = {};
  std::array<uintptr_t, 32> slots_ = {};
};

}  // namespace

// The architecture lets bl, nop and brk replace one another under a running
// thread.
const CodeUnit kCallOff = 0xD503201F;
const CallCode kNoOp = {kCallOff};

uintptr_t CallTarget(uintptr_t address) {
  const auto word = ReadAt<uint32_t>(address);
  return (word & ~kOffsetMask) == kCall ? BranchTarget(address, word) : 0;
}

// adrp x16, page; ldr x17, [x16, offset]; add x16, x16, offset; br x17
uintptr_t GotSlot(const hooks::LoadedObject& object, uintptr_t target) {
  if (!IsReadable(object, target, 4 * kUnit)) return 0;
  target = SkipLandingPad(target);
  if ((ReadAt<uint32_t>(target) & 0x9F00001F) != 0x90000010 ||
      (ReadAt<uint32_t>(target + kUnit) & 0xFFC003FF) != 0xF9400211)
    return 0;
  Addresses addresses;
  addresses.Read(target);
  const uintptr_t slot = addresses.Read(target + kUnit);
  return IsReadable(object, slot, sizeof(uintptr_t)) ? slot : 0;
}

bool LeadsToLoader(const hooks::LoadedObject& object, uintptr_t target) {
  constexpr uint32_t kPushSlot = 0xA9BF7BF0;  // stp x16, x30, [sp, -16]!
  return IsReadable(object, target, 2 * kUnit) &&
         ReadAt<uint32_t>(SkipLandingPad(target)) == kPushSlot;
}

void ForEachBranch(const hooks::LoadedObject& object, uintptr_t code,
                   size_t size,
                   absl::FunctionRef<void(uintptr_t, uintptr_t)> visit) {
  if (!IsReadable(object, code, size)) return;
  Addresses addresses;
  for (uintptr_t at = code; at + kUnit <= code + size; at += kUnit) {
    const auto word = ReadAt<uint32_t>(at);
    addresses.Read(at);
    if ((word & ~kOffsetMask) == kCall || (word & ~kOffsetMask) == kJump) {
      const uintptr_t target = BranchTarget(at, word);
      if (target - code >= size && IsReadable(object, target, 1))
        visit(at, target);
    } else if ((word & ~kBaseMask) == kCallToRegister ||
               (word & ~kBaseMask) == kJumpToRegister) {  // -fno-plt
      const uintptr_t slot = addresses.TakeSlot(word);
      if (IsReadable(object, slot, sizeof(slot)))
        visit(at, ReadAt<uintptr_t>(slot));
    }
  }
}

void ForEachDataReference(const hooks::LoadedObject& object, uintptr_t code,
                          size_t size,
                          absl::FunctionRef<void(uintptr_t)> visit) {
  if (!IsReadable(object, code, size)) return;
  Addresses addresses;
  for (uintptr_t at = code; at + kUnit <= code + size; at += kUnit) {
    const uintptr_t target = addresses.Read(at);
    if (target != 0 && IsReadable(object, target, 1)) visit(target);
  }
}

bool FollowsSystemCall(uintptr_t pc) {
  constexpr uint32_t kSystemCall = 0xD4000001;  // svc 0
  return pc % 4096 >= kUnit && ReadAt<uint32_t>(pc - kUnit) == kSystemCall;
}

std::string JumpCode(uintptr_t from, uintptr_t to) {
  const uint32_t near = kJump | (((to - from) / kUnit) & kOffsetMask);
  if (BranchTarget(from, near) == to) return BytesOf(near);
  // ldr x16, 8 bytes ahead; br x16
  return BytesOf(uint32_t{0x58000050}) + BytesOf(kJumpToRegister | 16 << 5) +
         BytesOf(to);
}

std::string MovedStart(uintptr_t code, size_t size, uintptr_t to) {
  if (size != kUnit) return "";
  const auto word = ReadAt<uint32_t>(code);
  if ((word & ~kOffsetMask) == kJump)
    return JumpCode(to, BranchTarget(code, word));
  const bool is_on_stack = Field(word, 5, 5) == 31 &&
                           ((word & 0xFF800000) == 0xD1000000 ||   // sub
                            (word & 0x0A000000) == 0x08000000) &&  // stp, str
                           (word & 0x3B000000) != 0x18000000;  // Not a literal.
  const bool is_hint = (word & 0xFFFFF01F) == 0xD503201F;      // bti, paciasp
  return is_on_stack || is_hint
             ? BytesOf(word) + JumpCode(to + kUnit, code + kUnit)
             : "";
}

size_t RoomInEmptyFunction(uintptr_t code) {
  const uintptr_t body = SkipLandingPad(code);
  return ReadAt<uint32_t>(body) == kReturn ? body + kUnit - code : 0;
}

uintptr_t ReturnAddressOnEntry(_Unwind_Context* context) {
  return _Unwind_GetGR(context, 30);
}

void ClearSpareRegisters() {}

}  // namespace cerebro

asm(R"(
  .pushsection .text.CallUserCode, "ax", %progbits
  .p2align 4
  .globl _ZN6fuzzer12CallUserCodeEmmm
  .type _ZN6fuzzer12CallUserCodeEmmm, %function
_ZN6fuzzer12CallUserCodeEmmm:
  .cfi_startproc
  .cfi_undefined x30
  stp x29, x30, [sp, -32]!
  str x19, [sp, 16]
  mov x19, sp
  stp xzr, xzr, [sp, -16]!
  mov x29, sp
  and sp, x29, -128
  blr x2
  mov sp, x19
  ldr x19, [sp, 16]
  ldp x29, x30, [sp], 32
  ret
  .cfi_endproc
  .size _ZN6fuzzer12CallUserCodeEmmm, . - _ZN6fuzzer12CallUserCodeEmmm
  .popsection
)");
