#ifndef CEREBRO_SANCOV_HOOKS_MALLOC_LIMIT_H_
#define CEREBRO_SANCOV_HOOKS_MALLOC_LIMIT_H_

#include <cstddef>

#include "sancov-hooks/hook_mode.h"

namespace cerebro::hooks {

struct MallocLimit {
  size_t largest_allowed;
  void (*on_excess)(size_t size);  // May return; the request then goes ahead.
};

extern "C" CEREBRO_HIDDEN MallocLimit cerebro_malloc_limit;

// Where the functions of malloc_functions.cc lead. Null unless they are in use.
struct Allocator {
  void* (*malloc)(size_t) noexcept;
  void* (*calloc)(size_t, size_t) noexcept;
  void* (*realloc)(void*, size_t) noexcept;
  void* (*aligned_alloc)(size_t, size_t) noexcept;
  int (*posix_memalign)(void**, size_t, size_t) noexcept;
};

extern "C" CEREBRO_HIDDEN Allocator cerebro_allocator;

}  // namespace cerebro::hooks

#endif  // CEREBRO_SANCOV_HOOKS_MALLOC_LIMIT_H_
