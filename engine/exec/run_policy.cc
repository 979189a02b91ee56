#include "engine/exec/run_policy.h"

#include <algorithm>

#include "engine/base/sanitizer.h"
#include "engine/heap/seam.h"

namespace cerebro {

void RunPolicy::StartFastHeap() {
  constexpr size_t kMostBytes = size_t{64} << 20;
  constexpr size_t kPartOfMemoryLimit = 16;
  if (heap_ != nullptr || !may_be_fast_) return;
  const auto bytes = [](size_t limit_mb) {
    return limit_mb > 0 ? limit_mb << 20 : SIZE_MAX;
  };
  heap_ = seam::StartFastHeap(
      std::min(kMostBytes, bytes(limits_.rss_mb) / kPartOfMemoryLimit),
      bytes(limits_.malloc_mb));
  drops_fake_stack_ = heap_ != nullptr && !channel_.keeps_fake_stack &&
                      __asan_option_detect_stack_use_after_return != 0;
}

void RunPolicy::AllowFastPaths(uint64_t random) {
  StartFastHeap();
  channel_.has_fast_heap = heap_ != nullptr;
  has_fast_paths_ =
      heap_ != nullptr || (may_be_fast_ && KeptHeap::IsPossible());
  mutants_ = random % kPeriod;
}

bool RunPolicy::ForceFastHeap() {
  StartFastHeap();
  if (heap_ != nullptr && !is_fast_) Switch();
  return heap_ != nullptr;
}

void RunPolicy::Switch() {
  is_fast_ = !is_fast_;
  if (heap_ == nullptr)
    return is_fast_ ? kept_heap_.Keep() : kept_heap_.Release();
  channel_.is_on_fast_heap = is_fast_;
  // Each function looks at this on entry, and remembers what it saw.
  if (drops_fake_stack_)
    __asan_option_detect_stack_use_after_return = is_fast_ ? 0 : 1;
  channel_.lacks_fake_stack = drops_fake_stack_ && is_fast_;
}

}  // namespace cerebro
