#include "analyzer/lines/libdw.h"

#include <dlfcn.h>
#include <sys/auxv.h>

#include "absl/strings/str_cat.h"

namespace cerebro {

Libdw libdw;

namespace {

template <typename Function>
bool Find(void* library, const char* name, Function*& function) {
  function = reinterpret_cast<Function*>(
      dlsym(library, absl::StrCat("dwarf_", name).c_str()));
  return function != nullptr;
}

// In a namespace of its own it has its own libc. So it meets neither the
// target's heap and symbols nor a sanitizer. A static program has only one.
bool Load() {
  void* const library =
      dlmopen(getauxval(AT_BASE) != 0 ? LM_ID_NEWLM : LM_ID_BASE, "libdw.so.1",
              RTLD_NOW);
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
