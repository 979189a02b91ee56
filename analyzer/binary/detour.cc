#include "analyzer/binary/detour.h"

#include <sys/mman.h>
#include <unistd.h>

#include <string>

#include "analyzer/binary/machine_code.h"

// Among the engine's code, so that short jumps reach them.
extern "C" __attribute__((visibility("hidden")))
const char cerebro_trampolines[],
    cerebro_trampolines_end[];
asm(R"(
  .pushsection .text.trampolines, "ax", %progbits
  .p2align 5
cerebro_trampolines:
  .space 2048
cerebro_trampolines_end:
  .popsection
)");

namespace cerebro {
namespace {

const char* next = cerebro_trampolines;
const char* end = cerebro_trampolines_end;

bool Overwrite(uintptr_t code, size_t room, const std::string& bytes) {
  const uintptr_t page = code & -static_cast<uintptr_t>(getpagesize());
  const auto protect = [&](int access) {
    return mprotect(reinterpret_cast<void*>(page), code + bytes.size() - page,
                    PROT_READ | PROT_EXEC | access) == 0;
  };
  if (bytes.empty() || bytes.size() > room || !protect(PROT_WRITE))
    return false;
  for (size_t at = 0; at < bytes.size(); at += sizeof(CodeUnit))
    WriteCode(code + at,
              ReadAt<CodeUnit>(reinterpret_cast<uintptr_t>(&bytes[at])));
  protect(0);
  return true;
}

}  // namespace

bool Redirect(uintptr_t function, size_t room, uintptr_t replacement) {
  return Overwrite(function, room, JumpCode(function, replacement));
}

bool Detour(uintptr_t function, uintptr_t replacement, uintptr_t* original) {
  constexpr size_t kRoom = 32;
  if (next + 2 * kRoom > end) return false;
  const auto island = reinterpret_cast<uintptr_t>(next);
  if (JumpCode(function, island).size() <
      JumpCode(function, replacement).size()) {
    if (!Redirect(island, kRoom, replacement)) return false;
    replacement = island;
    next += kRoom;
  }
  const auto trampoline = reinterpret_cast<uintptr_t>(next);
  const size_t size = JumpCode(function, replacement).size();
  if (!Overwrite(trampoline, kRoom, MovedStart(function, size, trampoline)))
    return false;
  next += kRoom;
  *original = trampoline;
  return Redirect(function, size, replacement);
}

void UseTrampolines(const char* room, size_t size) {
  next = room;
  end = room + size;
}

}  // namespace cerebro
