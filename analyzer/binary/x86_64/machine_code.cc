#include "analyzer/binary/machine_code.h"

namespace cerebro {
namespace {

constexpr uint8_t kCallOpcode = 0xE8;
constexpr uint8_t kJumpOpcode = 0xE9;
constexpr uint32_t kEndBranch = 0xFA1E0FF3;  // endbr64
// The start of mov rax, fs:0, as the linker pads it.
constexpr uint32_t kLoadThread = 0x64666666;
constexpr uint8_t kLeaOpcode = 0x8D;
constexpr uint8_t kLoadOpcode = 0x8B;
constexpr uint16_t kIndirectJump = 0x25FF;  // jmp *rel32(%rip)
constexpr uint16_t kIndirectCall = 0x15FF;  // call *rel32(%rip)
constexpr uint8_t kBoundPrefix = 0xF2;
constexpr uint8_t kPushOpcode = 0x68;
constexpr size_t kPltStubSize = 16;

// Returns where the 32-bit displacement at `address`, the last part of its
// instruction, points.
uintptr_t RelativeTarget(uintptr_t address) {
  return address + sizeof(int32_t) + ReadAt<int32_t>(address);
}

uintptr_t SkipEndBranch(uintptr_t code) {
  return ReadAt<uint32_t>(code) == kEndBranch ? code + 4 : code;
}

}  // namespace

// `call rel32` becomes `test eax, imm32`, which is as long and sets only flags
// that a call may clobber.
const CodeUnit kCallOff = 0xA9;
const CallCode kNoOp = {0x0F, 0x1F, 0x44, 0x00, 0x00};

uintptr_t CallTarget(uintptr_t address) {
  return ReadAt<uint8_t>(address) == kCallOpcode ? RelativeTarget(address + 1)
                                                 : 0;
}

uintptr_t GotSlot(const hooks::LoadedObject& object, uintptr_t target) {
  if (!IsReadable(object, target, kPltStubSize)) return 0;
  target = SkipEndBranch(target);
  if (ReadAt<uint8_t>(target) == kBoundPrefix) ++target;
  if (ReadAt<uint16_t>(target) != kIndirectJump) return 0;
  const uintptr_t slot = RelativeTarget(target + 2);
  return IsReadable(object, slot, sizeof(uintptr_t)) ? slot : 0;
}

// Such code pushes the number of its relocation, and jumps.
bool LeadsToLoader(const hooks::LoadedObject& object, uintptr_t target) {
  return IsReadable(object, target, 9) &&
         ReadAt<uint8_t>(SkipEndBranch(target)) == kPushOpcode;
}

void ForEachBranch(const hooks::LoadedObject& object, uintptr_t code,
                   size_t size,
                   absl::FunctionRef<void(uintptr_t, uintptr_t)> visit) {
  if (!IsReadable(object, code, size)) return;
  const uintptr_t end = code + size;
  for (uintptr_t at = code; at + kCallSize <= end; ++at) {
    const auto pair = ReadAt<uint16_t>(at);
    const auto opcode = static_cast<uint8_t>(pair);
    if (opcode == kCallOpcode || opcode == kJumpOpcode) {
      const uintptr_t target = RelativeTarget(at + 1);
      if (target - code >= size && IsReadable(object, target, 1))
        visit(at, target);
    } else if ((pair == kIndirectCall || pair == kIndirectJump) &&
               at + 6 <= end) {  // -fno-plt
      const uintptr_t slot = RelativeTarget(at + 2);
      if (IsReadable(object, slot, sizeof(slot)))
        visit(at, ReadAt<uintptr_t>(slot));
    }
  }
}

void ForEachDataReference(const hooks::LoadedObject& object, uintptr_t code,
                          size_t size,
                          absl::FunctionRef<void(uintptr_t)> visit) {
  if (!IsReadable(object, code, size)) return;
  const bool fixed_addresses = object.base == 0;
  for (uintptr_t at = code; at + 6 <= code + size; ++at) {
    const auto opcode = ReadAt<uint8_t>(at);
    uintptr_t target = 0;
    if ((opcode == kLeaOpcode || opcode == kLoadOpcode) &&
        (ReadAt<uint8_t>(at + 1) & 0xC7) == 0x05) {  // rel32(%rip)
      target = RelativeTarget(at + 2);
    } else if (fixed_addresses) {  // An immediate or a displacement.
      target = ReadAt<uint32_t>(at + 1);
    }
    if (target != 0 && IsReadable(object, target, 1)) visit(target);
  }
}

bool FollowsSystemCall(uintptr_t pc) {
  constexpr uint16_t kSystemCall = 0x050F;
  return pc % 4096 >= 2 && ReadAt<uint16_t>(pc - 2) == kSystemCall;
}

std::string JumpCode(uintptr_t from, uintptr_t to) {
  const auto distance = static_cast<int64_t>(to - (from + kCallSize));
  const auto near = static_cast<int32_t>(distance);
  if (near == distance) return BytesOf(kJumpOpcode) + BytesOf(near);
  return "\x48\xB8" + BytesOf(to) + "\xFF\xE0";  // mov rax, imm64; jmp rax
}

std::string MovedStart(uintptr_t code, size_t size, uintptr_t to) {
  std::string moved;
  for (uintptr_t at = code; at < code + size; at = code + moved.size()) {
    const auto word = ReadAt<uint32_t>(at);
    if ((word & 0xFF) == kJumpOpcode && at + kCallSize >= code + size)
      return moved + JumpCode(to + moved.size(), RelativeTarget(at + 1));
    if ((word & 0xFFFFFF) == 0x05B60F) {  // movzx eax, byte rel32(rip)
      const auto distance = static_cast<int64_t>(RelativeTarget(at + 3) -
                                                 (to + moved.size() + 7));
      if (distance != static_cast<int32_t>(distance)) return "";
      moved +=
          BytesOf(word).substr(0, 3) + BytesOf(static_cast<int32_t>(distance));
      continue;
    }
    const size_t length = (word & 0xF8) == 0x50           ? 1  // push
                          : (word & 0xF8FF) == 0x5041     ? 2  // push r8..r15
                          : (word & 0xFFFFFF) == 0xE58948 ? 3  // mov rbp, rsp
                          : (word & 0xFFFFFF) == 0xEC8348 ? 4  // sub rsp, imm8
                          : (word & 0xFFFFFF) == 0xEC8148 ? 7  // sub rsp, imm32
                          : word == kLoadThread           ? 12
                          : word == kEndBranch            ? 4
                                                          : 0;
    if (length == 0) return "";
    moved.append(reinterpret_cast<const char*>(at), length);
  }
  return moved + JumpCode(to + moved.size(), code + moved.size());
}

// A lone `ret` at an aligned address has padding up to the next.
size_t RoomInEmptyFunction(uintptr_t code) {
  constexpr uint8_t kReturn = 0xC3;
  constexpr size_t kAlignment = 16;
  if (code % kAlignment != 0) return 0;
  code = SkipEndBranch(code);
  const auto padding = ReadAt<uint32_t>(code + 1);
  const bool is_padded =
      padding == 0xCCCCCCCC || padding == 0x90909090 ||  // int3, nop
      padding == 0x1F0F2E66 || padding == 0x0F2E6666 ||  // Long nops.
      padding == 0x66666666;
  return ReadAt<uint8_t>(code) == kReturn && is_padded ? kAlignment : 0;
}

uintptr_t ReturnAddressOnEntry(_Unwind_Context* context) {
  return ReadAt<uintptr_t>(_Unwind_GetCFA(context));
}

void ClearSpareRegisters() {
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("avx512f")) return;
  asm volatile(R"(
    .irp n, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
    vpxord %zmm\n, %zmm\n, %zmm\n
    .endr)");
}

}  // namespace cerebro

asm(R"(
  .pushsection .text.CallUserCode, "ax", @progbits
  .p2align 4
  .globl _ZN6fuzzer12CallUserCodeEmmm
  .type _ZN6fuzzer12CallUserCodeEmmm, @function
_ZN6fuzzer12CallUserCodeEmmm:
  .cfi_startproc
  .cfi_undefined rip
  push %rbp
  push %rbx
  mov %rsp, %rbx
  push $0
  push $0
  mov %rsp, %rbp
  and $-128, %rsp
  call *%rdx
  mov %rbx, %rsp
  pop %rbx
  pop %rbp
  ret
  .cfi_endproc
  .size _ZN6fuzzer12CallUserCodeEmmm, . - _ZN6fuzzer12CallUserCodeEmmm
  .popsection
)");
