#include "engine/exec/runtime_patches.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>

#include "analyzer/binary/detour.h"
#include "analyzer/binary/machine_code.h"
#include "engine/base/sanitizer.h"

namespace cerebro {
namespace {

void (*listener)(absl::string_view);

// A linker that folds equal functions sends the callers of any empty one to
// this one. The runtime's short texts lie in a frame just above.
void OnPrint(const char* argument) {
  constexpr size_t kNearBytes = 4096;
  constexpr size_t kLongest = 400;
  const auto* here = static_cast<const char*>(__builtin_frame_address(0));
  if (reinterpret_cast<uintptr_t>(argument) -
          reinterpret_cast<uintptr_t>(here) >
      kNearBytes)
    return;
  size_t size = 0;
  for (const volatile char* at = argument; size < kLongest && *at != '\0'; ++at)
    ++size;
  listener({argument, size});
}

}  // namespace

bool TapSanitizerOutput(void (*chosen)(absl::string_view)) {
  listener = chosen;
  const auto code = reinterpret_cast<uintptr_t>(__sanitizer_on_print);
  return code != 0 && Redirect(code, RoomInEmptyFunction(code),
                               reinterpret_cast<uintptr_t>(OnPrint));
}

bool CanWriteCode() {
  const auto page = reinterpret_cast<uintptr_t>(CanWriteCode) &
                    -static_cast<uintptr_t>(getpagesize());
  const auto protect = [page](int access) {
    return mprotect(reinterpret_cast<void*>(page), 1,
                    PROT_READ | PROT_EXEC | access) == 0;
  };
  return kCanReadMachineCode && protect(PROT_WRITE) && protect(0);
}

bool ReplaceRawExit(void (*replacement)(int)) {
  const auto code = reinterpret_cast<uintptr_t>(dlsym(RTLD_NEXT, "_exit"));
  return code != 0 && Redirect(code, kLeastFunctionRoom,
                               reinterpret_cast<uintptr_t>(replacement));
}

}  // namespace cerebro
