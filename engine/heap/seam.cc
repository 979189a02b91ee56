#include "engine/heap/seam.h"

#include <dlfcn.h>

#include <algorithm>
#include <vector>

#include "analyzer/binary/machine_code.h"
#include "engine/base/sanitizer.h"
#include "engine/heap/divert.h"
#include "engine/heap/shortcuts.h"

// See exec/crash_handlers.h for the namespace.
namespace fuzzer {
namespace {

using cerebro::FastHeap;
using cerebro::asan::Family;
using cerebro::asan::HeaderOf;
using cerebro::asan::kMalloc;
using cerebro::asan::kMallocAlignment;
using cerebro::seam::real;

FastHeap* heap;
void* engine_thread;
int leak_disablers;
const char* why_stopped;

#define CEREBRO_CALLER __builtin_return_address(0)

void* Malloc(size_t size) {
  void* const block =
      heap->Allocate(size, kMalloc, kMallocAlignment, CEREBRO_CALLER);
  return block != nullptr ? block : real<Malloc>(size);
}

void* Calloc(size_t count, size_t size) {
  const unsigned __int128 total = static_cast<unsigned __int128>(count) * size;
  void* const block =
      total <= SIZE_MAX ? heap->AllocateZeros(total, CEREBRO_CALLER) : nullptr;
  return block != nullptr ? block : real<Calloc>(count, size);
}

void* Realloc(void* old, size_t size) {
  void* const block =
      old == nullptr || heap->Holds(old, kMalloc)
          ? heap->Allocate(size, kMalloc, kMallocAlignment, CEREBRO_CALLER)
          : nullptr;
  if (block == nullptr) return real<Realloc>(old, size);
  if (old != nullptr) {
    std::memcpy(block, old, std::min<size_t>(size, HeaderOf(old).size));
    heap->Free(old);
  }
  return block;
}

void* AllocateAligned(size_t alignment, size_t size, void* caller) {
  return std::has_single_bit(alignment) && alignment >= sizeof(void*) &&
                 alignment <= FastHeap::kWideAlignment
             ? heap->Allocate(size, kMalloc, alignment, caller)
             : nullptr;
}

void* Memalign(size_t alignment, size_t size) {
  void* const block = AllocateAligned(alignment, size, CEREBRO_CALLER);
  return block != nullptr ? block : real<Memalign>(alignment, size);
}

void* AlignedAlloc(size_t alignment, size_t size) {
  void* const block = (size & (alignment - 1)) == 0
                          ? AllocateAligned(alignment, size, CEREBRO_CALLER)
                          : nullptr;
  return block != nullptr ? block : real<AlignedAlloc>(alignment, size);
}

int PosixMemalign(void** result, size_t alignment, size_t size) {
  void* const block = AllocateAligned(alignment, size, CEREBRO_CALLER);
  if (block == nullptr) return real<PosixMemalign>(result, alignment, size);
  *result = block;
  return 0;
}

template <Family kFamily, typename... Rest>
void* New(size_t size, Rest... rest) {
  void* const block = heap->Allocate(size, kFamily, 0, CEREBRO_CALLER);
  return block != nullptr ? block : real<New<kFamily, Rest...>>(size, rest...);
}

template <Family kFamily, typename... Size>
void Free(void* block, Size... size) {
  if (block == nullptr) return;
  if (heap->Holds(block, kFamily) && ((size == HeaderOf(block).size) && ...))
    return heap->Free(block);
  real<Free<kFamily, Size...>>(block, size...);
}

template <int kStep>
void CountLeakDisablers() {
  if (__builtin_thread_pointer() == engine_thread)
    heap->SetIgnoresLeaks(
        (leak_disablers = std::max(0, leak_disablers + kStep)) > 0);
  real<CountLeakDisablers<kStep>>();
}

size_t MeasureHeap() {
  why_stopped = "the target asks how much is allocated";
  heap->Stop();
  return real<MeasureHeap>();
}

}  // namespace
}  // namespace fuzzer

namespace cerebro::seam {
namespace {

using fuzzer::heap;
using fuzzer::why_stopped;

const char* why_no_heap;
asan::Settings settings;
bool is_started;

std::vector<uintptr_t> FirstCallees(uintptr_t function) {
  constexpr size_t kBytes = 128;
  std::vector<uintptr_t> callees;
  ForEachCall(hooks::ObjectAt(function), function, kBytes,
              [&](uintptr_t, uintptr_t callee) { callees.push_back(callee); });
  return callees;
}

// An operator may be the target's or the C++ library's. One of ASan's begins
// like its memalign(), with a call that is private to the runtime.
template <auto kOurs>
void DivertOperator(const char* name,
                    const std::vector<uintptr_t>& private_calls) {
  const uintptr_t function = Find(name);
  if (function != 0 &&
      std::ranges::any_of(FirstCallees(function), [&](uintptr_t callee) {
        return std::ranges::count(private_calls, callee) > 0;
      }))
    Divert<kOurs>(name);
}

bool DivertAll() {
  using namespace fuzzer;  // NOLINT(google-build-using-namespace)
  using asan::kNew;
  using asan::kNewArray;
  const uintptr_t memalign = Find("__interceptor_memalign");
  if (memalign == 0) return false;
  const std::vector<uintptr_t> calls = FirstCallees(memalign);
  DivertOperator<New<kNew>>("_Znwm", calls);
  DivertOperator<New<kNewArray>>("_Znam", calls);
  DivertOperator<New<kNew, void*>>("_ZnwmRKSt9nothrow_t", calls);
  DivertOperator<New<kNewArray, void*>>("_ZnamRKSt9nothrow_t", calls);
  DivertOperator<Free<kNew>>("_ZdlPv", calls);
  DivertOperator<Free<kNewArray>>("_ZdaPv", calls);
  DivertOperator<Free<kNew, size_t>>("_ZdlPvm", calls);
  DivertOperator<Free<kNewArray, size_t>>("_ZdaPvm", calls);
  return Divert<Memalign>("__interceptor_memalign") &&
         Divert<Malloc>("__interceptor_malloc") &&
         Divert<Calloc>("__interceptor_calloc") &&
         Divert<Realloc>("__interceptor_realloc") &&
         Divert<AlignedAlloc>("__interceptor_aligned_alloc") &&
         Divert<PosixMemalign>("__interceptor_posix_memalign") &&
         Divert<Free<kMalloc>>("__interceptor_free") &&
         Divert<CountLeakDisablers<1>>("__lsan_disable") &&
         Divert<CountLeakDisablers<-1>>("__lsan_enable") &&
         Divert<MeasureHeap>("__sanitizer_get_current_allocated_bytes");
}

constexpr char kHasHooks[] = "the target has malloc hooks";

template <typename Function>
bool IsDefinedByTarget(Function* hook) {
  return hook != nullptr &&
         RoomInEmptyFunction(reinterpret_cast<uintptr_t>(hook)) == 0;
}

}  // namespace

void Open(const char* why_not) {
  if (__asan_get_shadow_mapping == nullptr || heap != nullptr) return;
  heap = new FastHeap;
  fuzzer::engine_thread = __builtin_thread_pointer();
  why_no_heap = why_not != nullptr ? why_not
                : IsDefinedByTarget(__sanitizer_malloc_hook) ||
                        IsDefinedByTarget(__sanitizer_free_hook)
                    ? kHasHooks
                : IsDefinedByTarget(__sanitizer_on_print)
                    ? "the target has __sanitizer_on_print"
                    : asan::WhyUnsuited(settings);
  if (why_no_heap == nullptr && !DivertAll())
    why_no_heap = "ASan's functions cannot be patched";
  if (why_no_heap == nullptr) TakeShortcuts();
  dlerror();  // Or the target would see it.
}

const char* WhyNoFastHeap() { return why_no_heap; }
const char* WhyFastHeapStopped() { return why_stopped; }

FastHeap* StartFastHeap(size_t most_bytes, size_t largest_block) {
  if (heap == nullptr || why_no_heap != nullptr || why_stopped != nullptr)
    return nullptr;
  if (is_started) return heap;
  // It returns how many there are. The engine has one more.
  if (CallIfLinked(
          __sanitizer_install_malloc_and_free_hooks,
          [](const volatile void*, size_t) {},
          [](const volatile void* block) {
            heap->Disown(const_cast<const void*>(block));
          }) != 2) {
    why_stopped = kHasHooks;
    return nullptr;
  }
  settings.largest_block = std::min(settings.largest_block, largest_block);
  heap->Start({real<fuzzer::Malloc>, real<fuzzer::Memalign>,
               real<fuzzer::Free<asan::kMalloc>>},
              settings, most_bytes);
  is_started = true;
  return heap;
}

size_t AllocatedBytes() {
  return CallIfLinked(real<fuzzer::MeasureHeap> != nullptr
                          ? real<fuzzer::MeasureHeap>
                          : __sanitizer_get_current_allocated_bytes);
}

FastHeap* StartedHeap() { return is_started ? heap : nullptr; }

}  // namespace cerebro::seam
