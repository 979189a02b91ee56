// The compares of wide strings, which most sanitizers do not report. They call
// libc, and pass their operands to the string hooks as bytes.
//
// All are weak. This file must not include <wchar.h>.

#include <cstddef>
#include <cstdint>

#include "sancov-hooks/plain_strings.h"
#include "sancov-hooks/string_hooks.h"

namespace {

namespace hooks = cerebro::hooks;

// For a static executable, and until the constructor has run.
template <bool kStopsAtZero>
int PlainCompare(const wchar_t* a, const wchar_t* b, size_t limit) {
  for (size_t i = 0; i < limit; ++i) {
    if (a[i] != b[i]) return a[i] < b[i] ? -1 : 1;
    if (kStopsAtZero && a[i] == 0) break;
  }
  return 0;
}

auto* real_wcsncmp = PlainCompare<true>;
auto* real_wmemcmp = PlainCompare<false>;

__attribute__((constructor(101))) void LookUpLibc() {
  hooks::LookUpNext(real_wcsncmp, "wcsncmp");
  hooks::LookUpNext(real_wmemcmp, "wmemcmp");
}

}  // namespace

CEREBRO_WEAK_HOOK int wcscmp(const wchar_t* a, const wchar_t* b) {
  const int result = real_wcsncmp(a, b, PTRDIFF_MAX / sizeof(wchar_t));
  if (hooks::StringHooksActive())
    __sanitizer_weak_hook_wcsncmp(__builtin_return_address(0), a, b, SIZE_MAX);
  return result;
}

CEREBRO_WEAK_HOOK int wcsncmp(const wchar_t* a, const wchar_t* b,
                              size_t limit) {
  const int result = real_wcsncmp(a, b, limit);
  if (hooks::StringHooksActive())
    __sanitizer_weak_hook_wcsncmp(__builtin_return_address(0), a, b, limit);
  return result;
}

CEREBRO_WEAK_HOOK int wmemcmp(const wchar_t* a, const wchar_t* b, size_t size) {
  const int result = real_wmemcmp(a, b, size);
  if (hooks::StringHooksActive()) {
    __sanitizer_weak_hook_memcmp(__builtin_return_address(0), a, b,
                                 size * sizeof(wchar_t), result);
  }
  return result;
}
