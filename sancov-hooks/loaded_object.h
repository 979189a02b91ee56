#ifndef CEREBRO_SANCOV_HOOKS_LOADED_OBJECT_H_
#define CEREBRO_SANCOV_HOOKS_LOADED_OBJECT_H_

#include <link.h>

#include <cstddef>
#include <cstdint>

namespace cerebro::hooks {

// The executable or one shared library, as it lies in memory. Valid while the
// object stays loaded.
struct LoadedObject {
  uintptr_t base = 0;
  const char* path = "";  // Empty for the executable.
  const ElfW(Phdr) * headers = nullptr;
  size_t header_count = 0;

  bool found() const { return headers != nullptr; }
  bool is_executable() const { return path[0] == '\0'; }

  // Returns the loadable segment that holds `address`, or null.
  const ElfW(Phdr) * SegmentOf(uintptr_t address) const;
  uintptr_t Begin(const ElfW(Phdr) & segment) const {
    return base + segment.p_vaddr;
  }
  uintptr_t End(const ElfW(Phdr) & segment) const {
    return Begin(segment) + segment.p_memsz;
  }
};

// Returns the object that holds `address`; check found().
LoadedObject ObjectAt(uintptr_t address);
LoadedObject Executable();

// Arranges for `callback(argument)` to run when `object` is unloaded, while
// its memory is still there. It also runs at exit, and may run more than once.
// An object that cannot report its unloading is kept loaded instead.
void CallOnUnload(const LoadedObject& object, void (*callback)(void*),
                  void* argument);

}  // namespace cerebro::hooks

#endif  // CEREBRO_SANCOV_HOOKS_LOADED_OBJECT_H_
