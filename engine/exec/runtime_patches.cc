#include "engine/exec/runtime_patches.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <string>

#include "analyzer/binary/machine_code.h"
#include "engine/exec/sanitizer.h"

namespace cerebro {
namespace {

bool Redirect(uintptr_t code, size_t room, uintptr_t replacement) {
  const std::string jump = JumpCode(code, replacement);
  const uintptr_t page = code & -static_cast<uintptr_t>(getpagesize());
  const auto protect = [&](int access) {
    return mprotect(reinterpret_cast<void*>(page), code + jump.size() - page,
                    PROT_READ | PROT_EXEC | access) == 0;
  };
  if (jump.empty() || jump.size() > room || !protect(PROT_WRITE)) return false;
  for (size_t at = 0; at < jump.size(); at += sizeof(CodeUnit))
    WriteCode(code + at,
              ReadAt<CodeUnit>(reinterpret_cast<uintptr_t>(&jump[at])));
  protect(0);
  return true;
}

}  // namespace

bool TapSanitizerOutput(void (*listener)(const char*)) {
  const auto code = reinterpret_cast<uintptr_t>(__sanitizer_on_print);
  return code != 0 && Redirect(code, RoomInEmptyFunction(code),
                               reinterpret_cast<uintptr_t>(listener));
}

bool ReplaceRawExit(void (*replacement)(int)) {
  constexpr size_t kLeastSize = 16;
  const auto code = reinterpret_cast<uintptr_t>(dlsym(RTLD_NEXT, "_exit"));
  return code != 0 &&
         Redirect(code, kLeastSize, reinterpret_cast<uintptr_t>(replacement));
}

}  // namespace cerebro
