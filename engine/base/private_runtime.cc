// Linked into libcerebro_engine.a only, where every name here is made local.
// It gives the engine its own operator new, and libc's memory functions
// without the sanitizers' interceptors and the string hooks in between.
//
// This file must not include <string.h>.

#include <cstddef>

#include "engine/base/arena.h"
#include "sancov-hooks/plain_strings.h"

void* operator new(size_t size) { return cerebro::arena::Allocate(size); }
void* operator new[](size_t size) { return cerebro::arena::Allocate(size); }
void operator delete(void* block) noexcept { cerebro::arena::Free(block); }
void operator delete[](void* block) noexcept { cerebro::arena::Free(block); }
void operator delete(void* block, size_t) noexcept {
  cerebro::arena::Free(block);
}
void operator delete[](void* block, size_t) noexcept {
  cerebro::arena::Free(block);
}

namespace {

namespace hooks = cerebro::hooks;

auto* real_memmove = hooks::PlainMemmove;
auto* real_memset = hooks::PlainMemset;
auto* real_memchr = hooks::PlainMemchr;
auto* real_memcmp = hooks::PlainMemcmp;
auto* real_memmem = hooks::PlainMemmem;

__attribute__((constructor(101))) void LookUpLibc() {
  hooks::LookUpNext(real_memmove, "memmove");
  hooks::LookUpNext(real_memset, "memset");
  hooks::LookUpNext(real_memchr, "memchr");
  hooks::LookUpNext(real_memcmp, "memcmp");
  hooks::LookUpNext(real_memmem, "memmem");
}

}  // namespace

extern "C" {

void* memcpy(void* to, const void* from, size_t size) {
  return real_memmove(to, from, size);
}
void* memmove(void* to, const void* from, size_t size) {
  return real_memmove(to, from, size);
}
void* memset(void* to, int byte, size_t size) {
  return real_memset(to, byte, size);
}
void* memchr(const void* bytes, int byte, size_t size) {
  return real_memchr(bytes, byte, size);
}
int memcmp(const void* a, const void* b, size_t size) {
  return real_memcmp(a, b, size);
}
int bcmp(const void* a, const void* b, size_t size) {
  return real_memcmp(a, b, size);
}
void* memmem(const void* haystack, size_t size, const void* needle,
             size_t needle_size) {
  return real_memmem(haystack, size, needle, needle_size);
}

}  // extern "C"
