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

using cerebro::hooks::cerebro_allocator;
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

#define CEREBRO_FOR_EACH_FUNCTION(X) \
  X(malloc) X(calloc) X(realloc) X(aligned_alloc) X(posix_memalign)

// On the first use of any, as the loader allocates before any constructor runs.
// A later look-up could come from within dlerror(), and free what that uses.
__attribute__((noinline)) bool Resolve() {
  static bool has_begun;  // An old dlsym() allocates, and copes with failure.
  if (has_begun) return false;
  has_begun = true;
#define CEREBRO_RESOLVE(name)                                \
  cerebro::hooks::LookUpNext(cerebro_allocator.name, #name); \
  if (cerebro_allocator.name == nullptr) cerebro_allocator.name = __libc_##name;
  CEREBRO_FOR_EACH_FUNCTION(CEREBRO_RESOLVE)
  return true;
}

}  // namespace

#define CEREBRO_FORWARD(name, total, failure, ...)                           \
  if (__builtin_expect((total) > cerebro_malloc_limit.largest_allowed, 0)) { \
    cerebro_malloc_limit.on_excess(total);                                   \
  }                                                                          \
  if (__builtin_expect(cerebro_allocator.name == nullptr, 0) && !Resolve())  \
    return failure;                                                          \
  return cerebro_allocator.name(__VA_ARGS__)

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
