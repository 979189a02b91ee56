#include "engine/base/arena.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstdint>

#include "engine/base/log.h"

namespace cerebro::arena {
namespace {

// Each block is preceded by its size, which includes this header.
constexpr size_t kHeaderSize = sizeof(size_t);
constexpr size_t kAlignment = 16;
constexpr size_t kLargestPooledBlock = size_t{64} << 10;
constexpr size_t kChunkSize = size_t{1} << 20;

constexpr uintptr_t kWindow = uintptr_t{1} << 36;

struct FreeBlock {
  FreeBlock* next;
};

FreeBlock* free_lists[kLargestPooledBlock / kAlignment + 1];
char* chunk_next;
size_t chunk_left;
size_t held_bytes;
size_t peak_bytes;
uintptr_t bottom;  // Of MapAside()'s window.

// Returns where the first header goes, so that the block after it is aligned.
char* Map(size_t size) {
  void* memory = MapAside(size + kHeaderSize, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS);
  if (memory == MAP_FAILED) {
    Log("ERROR: the engine cannot get %d bytes of memory; raise ulimit -v or "
        "lower -max_len\n",
        size);
    if (exit_for_lack_of_memory != nullptr) exit_for_lack_of_memory();
    _exit(1);
  }
  held_bytes += size;
  peak_bytes = std::max(peak_bytes, held_bytes);
  return static_cast<char*>(memory) + kHeaderSize;
}

// Eight sizes for each doubling waste at most an eighth.
size_t RoundUp(size_t size) {
  const size_t step = std::max(kAlignment, std::bit_floor(size) / 8);
  return (size + step - 1) & ~(step - 1);
}

}  // namespace

void (*exit_for_lack_of_memory)();

// The kernel fills the address space downwards from the libraries. It takes a
// hint if that place is free.
void* MapAside(size_t size, int access, int flags, int descriptor) {
  constexpr uintptr_t kLargestPage = uintptr_t{1} << 16;
  static uintptr_t used;
  if (bottom == 0) {
    void* const probe =
        mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    munmap(probe, 1);
    bottom = (reinterpret_cast<uintptr_t>(probe) & -kLargestPage) - 2 * kWindow;
  }
  const uintptr_t hint = bottom + used;
  used = (used + ((size + kLargestPage - 1) & -kLargestPage)) % kWindow;
  return mmap(reinterpret_cast<void*>(hint), size, access, flags, descriptor,
              0);
}

bool IsAside(const void* address) {
  return reinterpret_cast<uintptr_t>(address) - bottom < kWindow;
}

void* Allocate(size_t size) {
  size += kHeaderSize;
  char* header = nullptr;
  if (size > kLargestPooledBlock) {
    header = Map(size);
  } else {
    size = RoundUp(size);
    if (FreeBlock* block = free_lists[size / kAlignment]) {
      free_lists[size / kAlignment] = block->next;
      return block;
    }
    if (chunk_left < size) chunk_next = Map(chunk_left = kChunkSize);
    header = chunk_next;
    chunk_next += size;
    chunk_left -= size;
  }
  *reinterpret_cast<size_t*>(header) = size;
  return header + kHeaderSize;
}

void Free(void* block) {
  if (block == nullptr) return;
  const size_t size = static_cast<size_t*>(block)[-1];
  if (size > kLargestPooledBlock) {
    munmap(static_cast<char*>(block) - 2 * kHeaderSize, size + kHeaderSize);
    held_bytes -= size;
    return;
  }
  auto* freed = static_cast<FreeBlock*>(block);
  freed->next = free_lists[size / kAlignment];
  free_lists[size / kAlignment] = freed;
}

size_t PeakBytes() { return peak_bytes; }

}  // namespace cerebro::arena
