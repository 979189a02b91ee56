#include "analyzer/lines/libdw.h"

#include <dlfcn.h>

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "sancov-hooks/loaded_object.h"

namespace cerebro {

Libdw libdw;

namespace {

template <typename Function>
bool Find(void* library, const char* name, Function*& function) {
  function = reinterpret_cast<Function*>(
      dlsym(library, absl::StrCat("dwarf_", name).c_str()));
  return function != nullptr;
}

// There, a library's thread-local variables do not work.
bool IsStatic() {
  const hooks::LoadedObject program = hooks::Executable();
  return std::none_of(program.headers, program.headers + program.header_count,
                      [](const auto& it) { return it.p_type == PT_INTERP; });
}

// In a namespace of its own it has its own libc. So it meets neither the
// target's heap and symbols nor a sanitizer.
bool Load() {
  if (IsStatic()) return false;
  void* const library = dlmopen(LM_ID_NEWLM, "libdw.so.1", RTLD_NOW);
#define CEREBRO_FIND(name) &&Find(library, #name, libdw.name)
  if (library != nullptr CEREBRO_FOR_EACH_LIBDW_FUNCTION(CEREBRO_FIND))
    return true;
  dlerror();  // It must not show in the target's own.
  return false;
}

}  // namespace

bool LoadLibdw() {
  static const bool is_loaded = Load();
  return is_loaded;
}

}  // namespace cerebro
