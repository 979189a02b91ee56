#ifndef CEREBRO_ENGINE_EXEC_PAGE_POOL_H_
#define CEREBRO_ENGINE_EXEC_PAGE_POOL_H_

#include <cstddef>
#include <cstdint>

// ASan maps each large block anew, so a target pays a page fault for every
// 4 KiB that it touches, in every run. This moves the pages of a freed block,
// zeroed, under the next one of its size. Addresses, the quarantine and the
// shadow memory stay as ASan has them, and so does all that it can find.
//
// For a sanitizer's allocation hooks, on any thread.

namespace cerebro::page_pool {

inline constexpr size_t kLeastBlockBytes = size_t{144} << 10;

// By a hash, some of the large blocks that are in use.
inline constexpr size_t kNotedBlocks = 61;
extern uintptr_t noted_blocks[kNotedBlocks];
inline uintptr_t& NoteOf(uintptr_t block) {
  return noted_blocks[block / 4096 % kNotedBlocks];
}

bool IsInUse();
void LendPages(uintptr_t block, size_t size);
void TakePages(uintptr_t block);

inline void OnMalloc(uintptr_t block, size_t size) {
  if (size >= kLeastBlockBytes) LendPages(block, size);
}
inline void OnFree(uintptr_t block) {
  if (NoteOf(block) == block && block != 0) TakePages(block);
}

}  // namespace cerebro::page_pool

#endif  // CEREBRO_ENGINE_EXEC_PAGE_POOL_H_
