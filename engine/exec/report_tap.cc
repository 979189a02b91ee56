#include "engine/exec/report_tap.h"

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

}  // namespace

bool TapSanitizerOutput(void (*listener)(const char*)) {
  const auto code = reinterpret_cast<uintptr_t>(__sanitizer_on_print);
  if (!kCanReadMachineCode || !IsEmptyFunction(code)) return false;
  const auto distance = static_cast<int64_t>(
      reinterpret_cast<uintptr_t>(listener) - (code + kCallSize));
  const auto displacement = static_cast<int32_t>(distance);
  void* page = reinterpret_cast<void*>(code & ~uintptr_t{4095});
  if (displacement != distance ||
      mprotect(page, 4096, PROT_READ | PROT_WRITE | PROT_EXEC) != 0) {
    return false;
  }
  auto* bytes = reinterpret_cast<uint8_t*>(code);
  std::memcpy(bytes + 1, &displacement, sizeof(displacement));
  bytes[0] = kJumpOpcode;
  mprotect(page, 4096, PROT_READ | PROT_EXEC);
  return true;
}

}  // namespace cerebro
