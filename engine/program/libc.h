#ifndef CEREBRO_ENGINE_PROGRAM_LIBC_H_
#define CEREBRO_ENGINE_PROGRAM_LIBC_H_

#include <dlfcn.h>

#include <cstdint>

#include "analyzer/binary/detour.h"

namespace cerebro::program {

// libc's own function of that name, past any sanitizer's; or null.
template <typename Function = void>
Function* FindInLibc(const char* name) {
  void* const function = dlsym(RTLD_NEXT, name);
  if (function == nullptr) dlerror();  // Or the program would see it.
  return reinterpret_cast<Function*>(function);
}

// Sends all of its callers to `replacement`, also those inside libc. Returns
// false if there is such a function and it cannot be patched.
template <typename Function>
bool ReplaceInLibc(const char* name, Function* replacement) {
  const auto function = reinterpret_cast<uintptr_t>(FindInLibc(name));
  return function == 0 || Redirect(function, kLeastFunctionRoom,
                                   reinterpret_cast<uintptr_t>(replacement));
}

}  // namespace cerebro::program

#endif  // CEREBRO_ENGINE_PROGRAM_LIBC_H_
