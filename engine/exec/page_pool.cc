#include "engine/exec/page_pool.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cerrno>

#include "engine/exec/sanitizer.h"

namespace cerebro::page_pool {

uintptr_t noted_blocks[kNotedBlocks];

// Each syscall() goes round an interceptor of the sanitizer's.
namespace {

constexpr size_t kMostBlockBytes = size_t{8} << 20;
constexpr size_t kMostSpareBytes = size_t{32} << 20;
constexpr size_t kFilledBytes = 4096;  // By ASan, unless it is told otherwise.
constexpr size_t kSizesPerDoubling = 16;
// ASan unmaps the shadow of a larger block to clear it.
constexpr size_t kLeastBytesWithFreshShadow = size_t{512} << 10;

// Older headers lack these, and older kernels refuse them.
constexpr int kKeepSourceMapped = 4;  // MREMAP_DONTUNMAP
constexpr int kPopulate = 23;         // MADV_POPULATE_WRITE

struct Pages {
  uintptr_t begin;
  size_t size;
};

// Oldest first.
std::array<Pages, 32> spares;
size_t spare_count;
size_t spare_bytes;

// A thread that finds the pool in use does without it.
class Access {
 public:
  Access() = default;
  Access(const Access&) = delete;
  Access& operator=(const Access&) = delete;
  ~Access() {
    if (is_granted) is_taken_ = false;
    errno = old_errno_;
  }

  const bool is_granted = !is_taken_.exchange(true);

 private:
  static inline std::atomic<bool> is_taken_;
  const int old_errno_ = errno;
};

// The part of a block that is moved. Its size is rounded, so that others fit.
Pages MovedPart(uintptr_t block, size_t block_size) {
  const size_t page = getpagesize();
  const uintptr_t begin = (block + kFilledBytes + page - 1) & -page;
  const size_t size = block + block_size - begin;
  return {begin,
          size & -std::max(page, std::bit_floor(size) / kSizesPerDoubling)};
}

Pages RemoveSpare(size_t index) {
  const Pages spare = spares[index];
  std::copy(spares.begin() + index + 1, spares.begin() + spare_count--,
            spares.begin() + index);
  spare_bytes -= spare.size;
  return spare;
}

void Unmap(Pages pages) { syscall(SYS_munmap, pages.begin, pages.size); }

// All of it is written when the block is freed, and one call costs less than a
// fault or two for each page.
void PopulateShadow(uintptr_t block, size_t size) {
  size_t scale = 0;
  size_t offset = 0;
  CallIfLinked(__asan_get_shadow_mapping, &scale, &offset);
  const uintptr_t begin =
      ((block >> scale) + offset) & -static_cast<uintptr_t>(getpagesize());
  syscall(SYS_madvise, begin, size >> scale, kPopulate);
}

// Pages that were not touched stay so.
bool Clear(Pages pages) {
  const auto [begin, size] = pages;
  const size_t page = getpagesize();
  uint8_t states[256];
  for (size_t done = 0; done < size;) {
    const size_t count = std::min(sizeof(states), (size - done) / page);
    if (syscall(SYS_mincore, begin + done, count * page, states) != 0)
      return false;
    for (size_t i = 0, end = 0; i < count; i = end) {
      const bool is_resident = (states[i] & 1) != 0;
      while (end < count && ((states[end] & 1) != 0) == is_resident) ++end;
      const uintptr_t at = begin + done + i * page;
      if (is_resident) {
        __builtin_memset(reinterpret_cast<void*>(at), 0, (end - i) * page);
      } else if (syscall(SYS_madvise, at, (end - i) * page, MADV_DONTNEED) !=
                 0) {
        return false;  // They may be in swap.
      }
    }
    done += count * page;
  }
  return true;
}

}  // namespace

bool IsInUse() { return __asan_get_shadow_mapping != nullptr; }

void LendPages(uintptr_t block, size_t size) {
  if (size > kMostBlockBytes || !IsInUse()) return;
  const Access access;
  if (!access.is_granted) return;
  NoteOf(block) = block;
  if (size >= kLeastBytesWithFreshShadow) PopulateShadow(block, size);
  const Pages part = MovedPart(block, size);
  size_t index = spare_count;
  while (index > 0 && spares[index - 1].size != part.size) --index;
  const bool is_filled =
      index > 0 && *reinterpret_cast<const char*>(part.begin) != 0;
  if (index == 0 || is_filled) return;
  const Pages spare = RemoveSpare(index - 1);
  if (!Clear(spare) || syscall(SYS_mremap, spare.begin, spare.size, spare.size,
                               MREMAP_MAYMOVE | MREMAP_FIXED, part.begin) == -1)
    Unmap(spare);
}

void TakePages(uintptr_t block) {
  NoteOf(block) = 0;
  const Access access;
  const auto* pointer = reinterpret_cast<const void*>(block);
  if (!access.is_granted ||
      CallIfLinked(__sanitizer_get_ownership, pointer) == 0)
    return;
  const size_t size = CallIfLinked(__sanitizer_get_allocated_size, pointer);
  if (size < kLeastBlockBytes || size > kMostBlockBytes) return;
  const Pages part = MovedPart(block, size);
  const long taken = syscall(SYS_mremap, part.begin, part.size, part.size,
                             MREMAP_MAYMOVE | kKeepSourceMapped, 0);
  if (taken == -1) return;
  const Pages spare = {static_cast<uintptr_t>(taken), part.size};
  // The target may have taken its own access away.
  if (syscall(SYS_mprotect, spare.begin, spare.size, PROT_READ | PROT_WRITE) !=
      0)
    return Unmap(spare);
  while (spare_count == spares.size() ||
         spare_bytes + spare.size > kMostSpareBytes)
    Unmap(RemoveSpare(0));
  spares[spare_count++] = spare;
  spare_bytes += spare.size;
}

}  // namespace cerebro::page_pool
