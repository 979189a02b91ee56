#ifndef CEREBRO_ENGINE_HEAP_DIVERT_H_
#define CEREBRO_ENGINE_HEAP_DIVERT_H_

#include <dlfcn.h>

#include <cstdint>

#include "analyzer/binary/detour.h"

namespace cerebro::seam {

// The function of ASan's that one of ours has taken the place of. Ours calls it
// last, which is a jump, so that ASan sees the target as its caller.
template <auto kOurs>
decltype(kOurs) real;

// The executable exports the runtime's functions. Returns 0 if there is none.
inline uintptr_t Find(const char* name) {
  return reinterpret_cast<uintptr_t>(dlsym(RTLD_DEFAULT, name));
}

template <auto kOurs>
bool Divert(const char* name) {
  const uintptr_t function = Find(name);
  return function != 0 && Detour(function, reinterpret_cast<uintptr_t>(kOurs),
                                 reinterpret_cast<uintptr_t*>(&real<kOurs>));
}

}  // namespace cerebro::seam

#endif  // CEREBRO_ENGINE_HEAP_DIVERT_H_
