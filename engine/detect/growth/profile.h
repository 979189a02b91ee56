#ifndef CEREBRO_ENGINE_DETECT_GROWTH_PROFILE_H_
#define CEREBRO_ENGINE_DETECT_GROWTH_PROFILE_H_

#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"

namespace cerebro {

// Where a run has spent its time, from samples of its stack.
struct Profile {
  // Samples this thread while it does `work`.
  static Profile Of(absl::FunctionRef<void()> work);

  // The part that is neither a sanitizer's nor the allocator's. ASan copies a
  // block at each realloc(), and measures the whole text for each strstr().
  double own_share = 1;
  // The stack of the hot loop; empty if there were too few samples.
  std::vector<uintptr_t> loop;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_DETECT_GROWTH_PROFILE_H_
