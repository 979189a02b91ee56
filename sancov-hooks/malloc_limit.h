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

}  // namespace cerebro::hooks

#endif  // CEREBRO_SANCOV_HOOKS_MALLOC_LIMIT_H_
