#ifndef CEREBRO_SANCOV_HOOKS_STRING_HOOKS_H_
#define CEREBRO_SANCOV_HOOKS_STRING_HOOKS_H_

#include <cstddef>

#include "sancov-hooks/hook_mode.h"

// Called after each string compare or search, by a sanitizer's interceptors or
// by string_functions.cc.

CEREBRO_HOOK void __sanitizer_weak_hook_memcmp(void* pc, const void* a,
                                               const void* b, size_t size,
                                               int result);
CEREBRO_HOOK void __sanitizer_weak_hook_strncmp(void* pc, const char* a,
                                                const char* b, size_t limit,
                                                int result);
CEREBRO_HOOK void __sanitizer_weak_hook_strncasecmp(void* pc, const char* a,
                                                    const char* b, size_t limit,
                                                    int result);
CEREBRO_HOOK void __sanitizer_weak_hook_strcmp(void* pc, const char* a,
                                               const char* b, int result);
CEREBRO_HOOK void __sanitizer_weak_hook_strcasecmp(void* pc, const char* a,
                                                   const char* b, int result);
CEREBRO_HOOK void __sanitizer_weak_hook_strstr(void* pc, const char* haystack,
                                               const char* needle,
                                               char* result);
CEREBRO_HOOK void __sanitizer_weak_hook_strcasestr(void* pc,
                                                   const char* haystack,
                                                   const char* needle,
                                                   char* result);
CEREBRO_HOOK void __sanitizer_weak_hook_memmem(void* pc, const void* haystack,
                                               size_t haystack_size,
                                               const void* needle,
                                               size_t needle_size,
                                               void* result);
// Ours; no sanitizer calls it.
CEREBRO_HOOK void __sanitizer_weak_hook_wcsncmp(void* pc, const wchar_t* a,
                                                const wchar_t* b, size_t limit);

#endif  // CEREBRO_SANCOV_HOOKS_STRING_HOOKS_H_
