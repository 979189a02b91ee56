// memcmp and its kin for builds whose runtime has no interceptors (no
// sanitizer, or UBSan): they call libc and report to the string hooks.
//
// All are weak. A sanitizer's runtime comes first on the link line, so it
// keeps its own. This file must not include <string.h>.

#include <cstddef>

#include "sancov-hooks/plain_strings.h"
#include "sancov-hooks/string_hooks.h"

namespace {

namespace hooks = cerebro::hooks;

auto* real_memcmp = hooks::PlainMemcmp;
auto* real_strncmp = hooks::PlainStrncmp<false>;
auto* real_strncasecmp = hooks::PlainStrncmp<true>;
auto* real_strcmp = hooks::PlainStrcmp<false>;
auto* real_strcasecmp = hooks::PlainStrcmp<true>;
auto* real_strstr = hooks::PlainStrstr<false>;
auto* real_strcasestr = hooks::PlainStrstr<true>;
auto* real_memmem = hooks::PlainMemmem;

__attribute__((constructor(101))) void LookUpLibc() {
  hooks::LookUpNext(real_memcmp, "memcmp");
  hooks::LookUpNext(real_strncmp, "strncmp");
  hooks::LookUpNext(real_strncasecmp, "strncasecmp");
  hooks::LookUpNext(real_strcmp, "strcmp");
  hooks::LookUpNext(real_strcasecmp, "strcasecmp");
  hooks::LookUpNext(real_strstr, "strstr");
  hooks::LookUpNext(real_strcasestr, "strcasestr");
  hooks::LookUpNext(real_memmem, "memmem");
}

}  // namespace

// No helper function: its frame would be on the stack of a crash in libc only
// while compares are recorded, and make one bug look like two.
#define CEREBRO_FORWARD(name, ...)                                       \
  if (!hooks::StringHooksActive()) return real_##name(__VA_ARGS__);      \
  const auto result = real_##name(__VA_ARGS__);                          \
  __sanitizer_weak_hook_##name(__builtin_return_address(0), __VA_ARGS__, \
                               result);                                  \
  return result

CEREBRO_WEAK_HOOK int memcmp(const void* a, const void* b, size_t size) {
  CEREBRO_FORWARD(memcmp, a, b, size);
}

CEREBRO_WEAK_HOOK int bcmp(const void* a, const void* b, size_t size) {
  CEREBRO_FORWARD(memcmp, a, b, size);
}

CEREBRO_WEAK_HOOK int strncmp(const char* a, const char* b, size_t limit) {
  CEREBRO_FORWARD(strncmp, a, b, limit);
}

CEREBRO_WEAK_HOOK int strncasecmp(const char* a, const char* b, size_t limit) {
  CEREBRO_FORWARD(strncasecmp, a, b, limit);
}

CEREBRO_WEAK_HOOK int strcmp(const char* a, const char* b) {
  CEREBRO_FORWARD(strcmp, a, b);
}

CEREBRO_WEAK_HOOK int strcasecmp(const char* a, const char* b) {
  CEREBRO_FORWARD(strcasecmp, a, b);
}

CEREBRO_WEAK_HOOK char* strstr(const char* haystack, const char* needle) {
  CEREBRO_FORWARD(strstr, haystack, needle);
}

CEREBRO_WEAK_HOOK char* strcasestr(const char* haystack, const char* needle) {
  CEREBRO_FORWARD(strcasestr, haystack, needle);
}

CEREBRO_WEAK_HOOK void* memmem(const void* haystack, size_t size,
                               const void* needle, size_t needle_size) {
  CEREBRO_FORWARD(memmem, haystack, size, needle, needle_size);
}
