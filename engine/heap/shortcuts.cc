#include "engine/heap/shortcuts.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "engine/base/sanitizer.h"
#include "engine/heap/asan_chunk.h"
#include "engine/heap/divert.h"
#include "engine/heap/fast_run.h"
#include "sancov-hooks/hook_mode.h"

// See exec/crash_handlers.h for the namespace.
namespace fuzzer {
namespace {

using cerebro::fast_run;
using cerebro::asan::IsClear;
using cerebro::asan::kGranule;
using cerebro::asan::ShadowOf;
using cerebro::seam::real;

// Beyond it, ASan's own check is as fast.
constexpr size_t kLongest = 4096;

template <bool kMayOverlap>
void* Copy(void* to, const void* from, size_t size) {
  const uintptr_t distance =
      reinterpret_cast<uintptr_t>(to) - reinterpret_cast<uintptr_t>(from);
  return fast_run.IsOnThisThread() && size - 1 < kLongest &&
                 (kMayOverlap || std::min(distance, -distance) >= size) &&
                 IsClear(from, size) && IsClear(to, size)
             ? std::memmove(to, from, size)
             : real<Copy<kMayOverlap>>(to, from, size);
}

void* Fill(void* to, int byte, size_t size) {
  return fast_run.IsOnThisThread() && size - 1 < kLongest && IsClear(to, size)
             ? std::memset(to, byte, size)
             : real<Fill>(to, byte, size);
}

size_t Length(const char* text) {
  if (!fast_run.IsOnThisThread()) return real<Length>(text);
  const auto* end = static_cast<const char*>(std::memchr(text, 0, kLongest));
  return end != nullptr && IsClear(text, end + 1 - text) ? end - text
                                                         : real<Length>(text);
}

// Like ASan's, it checks the bytes up to the first difference. ASan's calls the
// compare hooks too.
template <typename... Limit>
int Compare(const char* a, const char* b, Limit... limit) {
  if (!fast_run.IsOnThisThread() || cerebro::hooks::StringHooksActive() ||
      ((limit == 0) || ...))
    return real<Compare<Limit...>>(a, b, limit...);
  size_t last = 0;
  while (a[last] == b[last] && a[last] != 0 && ((last + 1 < limit) && ...))
    ++last;
  const int gap = static_cast<uint8_t>(a[last]) - static_cast<uint8_t>(b[last]);
  return IsClear(a, last + 1) && IsClear(b, last + 1)
             ? std::clamp(gap, -1, 1)
             : real<Compare<Limit...>>(a, b, limit...);
}

// Clears the red zones of the frames that may be left. ASan also asks the
// kernel for the signal stack, which matters only to code that is on it.
void HandleNoReturn() {
  constexpr size_t kDeepest = size_t{256} << 10;  // Or it may be another stack.
  const void* const here = __builtin_frame_address(0);
  const size_t depth = fast_run.stack_top - reinterpret_cast<uintptr_t>(here);
  if (!fast_run.IsOnThisThread() || depth > kDeepest)
    return real<HandleNoReturn>();
  std::memset(ShadowOf(here), 0, depth / kGranule);
}

}  // namespace
}  // namespace fuzzer

void cerebro::seam::TakeShortcuts() {
  Divert<fuzzer::Copy<false>>("__asan_memcpy");
  Divert<fuzzer::Copy<true>>("__asan_memmove");
  Divert<fuzzer::Fill>("__asan_memset");
  Divert<fuzzer::HandleNoReturn>("__asan_handle_no_return");
  Divert<fuzzer::Length>("__interceptor_strlen");
  if (AsanOption("strict_string_checks", 0) != 0) return;
  Divert<fuzzer::Compare<>>("__interceptor_strcmp");
  Divert<fuzzer::Compare<size_t>>("__interceptor_strncmp");
}

// The runtime is linked first.
void cerebro::seam::PrepareForForks() {
  constexpr size_t kRuntimeBytes = size_t{10} << 20;
  constexpr int kPopulateRead = 22;  // Linux has it from 5.14 on.
  if (real<fuzzer::Fill> == nullptr || skips_fork_handlers) return;
  const uintptr_t page = getpagesize();
  const uintptr_t start =
      reinterpret_cast<uintptr_t>(&__asan_option_detect_stack_use_after_return);
  madvise(reinterpret_cast<void*>(start & -page), kRuntimeBytes, kPopulateRead);
}
