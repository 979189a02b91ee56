#include "engine/exec/runtime_patches.h"

#include <dlfcn.h>
#include <sys/mman.h>

#include <cstdint>
#include <cstring>

#include "analyzer/binary/machine_code.h"
#include "engine/exec/sanitizer.h"

namespace cerebro {
namespace {

// Whether the code is a lone `ret` at an aligned address, followed by padding.
bool IsEmptyFunction(uintptr_t code) {
  constexpr uint8_t kReturn = 0xC3;
  if (code == 0 || code % 16 != 0) return false;
  if (ReadAt<uint32_t>(code) == kEndBranch) code += 4;
  const auto padding = ReadAt<uint32_t>(code + 1);
  return ReadAt<uint8_t>(code) == kReturn &&
         (padding == 0xCCCCCCCC || padding == 0x90909090 ||  // int3, nop
          padding == 0x1F0F2E66 || padding == 0x0F2E6666 ||  // Long nops.
          padding == 0x66666666);
}

bool WriteCode(uintptr_t code, const uint8_t* bytes, size_t size) {
  const uintptr_t first_page = code & ~uintptr_t{4095};
  void* pages = reinterpret_cast<void*>(first_page);
  const size_t length = code + size - first_page;
  if (mprotect(pages, length, PROT_READ | PROT_WRITE | PROT_EXEC) != 0) {
    return false;
  }
  std::memcpy(reinterpret_cast<void*>(code), bytes, size);
  mprotect(pages, length, PROT_READ | PROT_EXEC);
  return true;
}

}  // namespace

bool TapSanitizerOutput(void (*listener)(const char*)) {
  const auto code = reinterpret_cast<uintptr_t>(__sanitizer_on_print);
  if (!kCanReadMachineCode || !IsEmptyFunction(code)) return false;
  const auto distance = static_cast<int64_t>(
      reinterpret_cast<uintptr_t>(listener) - (code + kCallSize));
  const auto displacement = static_cast<int32_t>(distance);
  uint8_t jump[kCallSize] = {kJumpOpcode};
  std::memcpy(jump + 1, &displacement, sizeof(displacement));
  return displacement == distance && WriteCode(code, jump, sizeof(jump));
}

bool ReplaceRawExit(void (*replacement)(int)) {
  const auto code = reinterpret_cast<uintptr_t>(dlsym(RTLD_NEXT, "_exit"));
  // mov rax, imm64; jmp rax
  uint8_t jump[] = {0x48, 0xB8, 0, 0, 0, 0, 0, 0, 0, 0, 0xFF, 0xE0};
  std::memcpy(jump + 2, &replacement, sizeof(replacement));
  return kCanReadMachineCode && code != 0 &&
         WriteCode(code, jump, sizeof(jump));
}

}  // namespace cerebro
