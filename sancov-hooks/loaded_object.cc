#include "sancov-hooks/loaded_object.h"

#include <cxxabi.h>
#include <dlfcn.h>
#include <sys/auxv.h>

namespace cerebro::hooks {

const ElfW(Phdr) * LoadedObject::SegmentOf(uintptr_t address) const {
  for (size_t i = 0; i < header_count; ++i) {
    const ElfW(Phdr)& segment = headers[i];
    if (segment.p_type == PT_LOAD && address >= Begin(segment) &&
        address < End(segment)) {
      return &segment;
    }
  }
  return nullptr;
}

LoadedObject ObjectAt(uintptr_t address) {
  struct Search {
    uintptr_t address;
    LoadedObject result;
  } search = {address, {}};
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t, void* data) {
        auto* search = static_cast<Search*>(data);
        const LoadedObject object = {info->dlpi_addr, info->dlpi_name,
                                     info->dlpi_phdr, info->dlpi_phnum};
        if (object.SegmentOf(search->address) == nullptr) return 0;
        search->result = object;
        return 1;
      },
      &search);
  return search.result;
}

LoadedObject Executable() { return ObjectAt(getauxval(AT_ENTRY)); }

// dlclose() runs the exit handlers that were registered under the library's
// __dso_handle. That symbol is hidden, but it is a word of initialised data
// that holds its own address. An empty list head looks the same, so the
// handler is registered under each such word.
void CallOnUnload(const LoadedObject& object, void (*callback)(void*),
                  void* argument) {
  constexpr int kMaxCandidates = 8;
  int candidates = 0;
  for (size_t i = 0; i < object.header_count; ++i) {
    const ElfW(Phdr)& segment = object.headers[i];
    if (segment.p_type != PT_LOAD || (segment.p_flags & PF_W) == 0) continue;
    const uintptr_t end = object.Begin(segment) + segment.p_filesz;
    for (uintptr_t at = (object.Begin(segment) + 7) & ~uintptr_t{7};
         at + sizeof(at) <= end; at += sizeof(at)) {
      if (*reinterpret_cast<const uintptr_t*>(at) == at &&
          ++candidates <= kMaxCandidates) {
        abi::__cxa_atexit(callback, argument, reinterpret_cast<void*>(at));
      }
    }
  }
  if (candidates == 0 || candidates > kMaxCandidates) {
    dlopen(object.path, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
  }
}

}  // namespace cerebro::hooks
