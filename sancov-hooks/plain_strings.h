#ifndef CEREBRO_SANCOV_HOOKS_PLAIN_STRINGS_H_
#define CEREBRO_SANCOV_HOOKS_PLAIN_STRINGS_H_

#include <dlfcn.h>

#include <cstddef>
#include <cstdint>

// Stand-ins for libc's string functions, used until those are looked up and in
// static executables. Compile their users with -fno-builtin.

namespace cerebro::hooks {
// Local to each user, since the archive's members share no C++ symbol.
namespace {  // NOLINT(google-build-namespaces)

// Points `function` at the definition that ours hides, if there is one.
template <typename Function>
void LookUpNext(Function*& function, const char* name) {
  if (void* found = dlsym(RTLD_NEXT, name)) {
    function = reinterpret_cast<Function*>(found);
  }
}

inline void* PlainMemmove(void* to, const void* from, size_t size) {
  auto* target = static_cast<volatile uint8_t*>(to);
  const auto* source = static_cast<const uint8_t*>(from);
  for (size_t i = 0; i < size; ++i) {
    const size_t at = to < from ? i : size - 1 - i;
    target[at] = source[at];
  }
  return to;
}

inline void* PlainMemset(void* to, int byte, size_t size) {
  for (size_t i = 0; i < size; ++i)
    static_cast<volatile uint8_t*>(to)[i] = byte;
  return to;
}

inline int Fold(char c, bool ignore_case) {
  const auto byte = static_cast<uint8_t>(c);
  return ignore_case && byte >= 'A' && byte <= 'Z' ? byte + ('a' - 'A') : byte;
}

inline int PlainMemcmp(const void* a, const void* b, size_t size) {
  const auto* left = static_cast<const uint8_t*>(a);
  const auto* right = static_cast<const uint8_t*>(b);
  for (size_t i = 0; i < size; ++i) {
    if (left[i] != right[i]) return left[i] - right[i];
  }
  return 0;
}

template <bool kIgnoreCase>
int PlainStrncmp(const char* a, const char* b, size_t limit) {
  for (size_t i = 0; i < limit; ++i) {
    const int difference = Fold(a[i], kIgnoreCase) - Fold(b[i], kIgnoreCase);
    if (difference != 0 || a[i] == '\0') return difference;
  }
  return 0;
}

template <bool kIgnoreCase>
int PlainStrcmp(const char* a, const char* b) {
  return PlainStrncmp<kIgnoreCase>(a, b, SIZE_MAX);
}

template <bool kIgnoreCase>
char* PlainStrstr(const char* haystack, const char* needle) {
  size_t size = 0;
  while (needle[size] != '\0') ++size;
  for (;; ++haystack) {
    if (PlainStrncmp<kIgnoreCase>(haystack, needle, size) == 0) {
      return const_cast<char*>(haystack);
    }
    if (*haystack == '\0') return nullptr;
  }
}

inline void* PlainMemmem(const void* haystack, size_t size, const void* needle,
                         size_t needle_size) {
  const auto* bytes = static_cast<const uint8_t*>(haystack);
  for (size_t at = 0; at + needle_size <= size; ++at) {
    if (PlainMemcmp(bytes + at, needle, needle_size) == 0) {
      return const_cast<uint8_t*>(bytes + at);
    }
  }
  return nullptr;
}

inline void* PlainMemchr(const void* bytes, int byte, size_t size) {
  const auto needle = static_cast<uint8_t>(byte);
  return PlainMemmem(bytes, size, &needle, 1);
}

}  // namespace
}  // namespace cerebro::hooks

#endif  // CEREBRO_SANCOV_HOOKS_PLAIN_STRINGS_H_
