#include "engine/program/libraries.h"

#include <dlfcn.h>
#include <link.h>

#include <utility>

#include "engine/base/files.h"
#include "engine/heap/fast_run.h"
#include "engine/program/libc.h"

extern "C" void* __tls_get_addr(const size_t* module_and_offset);

namespace cerebro::program {
namespace {

uint64_t CountLoads() {
  uint64_t loads = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t, void* result) {
        *static_cast<uint64_t*>(result) = info->dlpi_adds;
        return 1;
      },
      &loads);
  return loads;
}

// Of the namespace that has `address`.
link_map* FirstObject(const void* address) {
  Dl_info info = {};
  link_map* object = nullptr;
  dladdr1(address, &info, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP);
  while (object != nullptr && object->l_prev != nullptr)
    object = object->l_prev;
  return object;
}

link_map* FirstOwnObject() {
  static link_map* const first =
      FirstObject(reinterpret_cast<void*>(CountLoads));
  return first;
}

}  // namespace

void Libraries::KeepAllLoaded() {
  ReplaceInLibc(
      "dlclose", +[] { return 0; });
}

// The loader allocates for each name that a library is asked for by.
bool Libraries::LoadNoted() {
  const size_t before = loaded_;
  for (const char* path = nullptr; (path = facts_.library(loaded_)) != nullptr;
       ++loaded_) {
    void* const thread = std::exchange(fast_run.thread, nullptr);
    if (dlopen(path, RTLD_LAZY) == nullptr)
      facts_.StopLooping(
          "the program loads a library that cannot be loaded ahead of it");
    dlopen(NameOf(path).c_str(), RTLD_LAZY | RTLD_NOLOAD);
    dlerror();  // Or the program would see it.
    fast_run.thread = thread;
  }
  return loaded_ != before;
}

bool Libraries::HaveChanged() const { return CountLoads() != loads_; }

void Libraries::Settle() {
  loads_ = CountLoads();
  object_count_ = 0;
  for (const link_map* it = FirstOwnObject(); it != nullptr; it = it->l_next)
    ++object_count_;
}

bool Libraries::NoteNew() {
  size_t count = 0;
  for (const link_map* it = FirstOwnObject(); it != nullptr; it = it->l_next) {
    if (++count > object_count_) facts_.AddLibrary(it->l_name);
  }
  return count > object_count_;
}

void Libraries::AllocateThreadData(const void* address) {
  void* const thread = std::exchange(fast_run.thread, nullptr);
  for (link_map* it = FirstObject(address); it != nullptr; it = it->l_next) {
    size_t place[2] = {};
    if (dlinfo(it, RTLD_DI_TLS_MODID, place) == 0 && place[0] != 0)
      __tls_get_addr(place);
  }
  fast_run.thread = thread;
}

}  // namespace cerebro::program
