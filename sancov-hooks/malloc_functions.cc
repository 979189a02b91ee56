// malloc and its kin for builds whose runtime has no allocator (no sanitizer,
// or UBSan): they hold each request against -malloc_limit_mb and pass it on.
//
// All are weak, so a sanitizer or a linked-in allocator keeps its own.

#include "sancov-hooks/malloc_limit.h"
#include "sancov-hooks/plain_strings.h"

// A static executable has no next definition to look up.
extern "C" {
__attribute__((weak)) void* __libc_malloc(size_t) noexcept;
__attribute__((weak)) void* __libc_calloc(size_t, size_t) noexcept;
__attribute__((weak)) void* __libc_realloc(void*, size_t) noexcept;
__attribute__((weak)) void* __libc_memalign(size_t, size_t) noexcept;
}

namespace {

using cerebro::hooks::cerebro_malloc_limit;

constexpr int kNoMemory = 12;  // ENOMEM

void* __libc_aligned_alloc(size_t alignment, size_t size) noexcept {
  return __libc_memalign(alignment, size);
}

int __libc_posix_memalign(void** block, size_t alignment,
                          size_t size) noexcept {
  constexpr int kInvalid = 22;  // EINVAL
  if (alignment < sizeof(void*) || (alignment & (alignment - 1)) != 0)
    return kInvalid;
  void* memory = __libc_memalign(alignment, size);
  if (memory == nullptr) return kNoMemory;
  *block = memory;
  return 0;
}

// Resolved on first use, as the loader allocates before any constructor runs.
template <typename Function>
__attribute__((noinline)) bool Resolve(Function*& real, const char* name,
                                       Function* in_static_libc) {
  static bool resolving;  // An old dlsym() allocates, and copes with failure.
  if (resolving) return false;
  resolving = true;
  cerebro::hooks::LookUpNext(real, name);
  resolving = false;
  if (real == nullptr) real = in_static_libc;
  return real != nullptr;
}

}  // namespace

#define CEREBRO_FORWARD(name, total, failure, ...)                           \
  static decltype(&(name)) real;                                             \
  if (__builtin_expect((total) > cerebro_malloc_limit.largest_allowed, 0)) { \
    cerebro_malloc_limit.on_excess(total);                                   \
  }                                                                          \
  if (__builtin_expect(real == nullptr, 0) &&                                \
      !Resolve(real, #name, __libc_##name)) {                                \
    return failure;                                                          \
  }                                                                          \
  return real(__VA_ARGS__)

CEREBRO_WEAK_HOOK void* malloc(size_t size) noexcept {
  CEREBRO_FORWARD(malloc, size, nullptr, size);
}

// A product that overflows is for calloc itself to refuse.
CEREBRO_WEAK_HOOK void* calloc(size_t count, size_t size) noexcept {
  size_t total = 0;
  if (__builtin_mul_overflow(count, size, &total)) total = 0;
  CEREBRO_FORWARD(calloc, total, nullptr, count, size);
}

CEREBRO_WEAK_HOOK void* realloc(void* block, size_t size) noexcept {
  CEREBRO_FORWARD(realloc, size, nullptr, block, size);
}

CEREBRO_WEAK_HOOK void* aligned_alloc(size_t alignment, size_t size) noexcept {
  CEREBRO_FORWARD(aligned_alloc, size, nullptr, alignment, size);
}

CEREBRO_WEAK_HOOK int posix_memalign(void** block, size_t alignment,
                                     size_t size) noexcept {
  CEREBRO_FORWARD(posix_memalign, size, kNoMemory, block, alignment, size);
}
