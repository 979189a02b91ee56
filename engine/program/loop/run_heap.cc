#include "engine/program/loop/run_heap.h"

#include <malloc.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "engine/base/sanitizer.h"
#include "engine/exec/allocation_hooks.h"
#include "engine/exec/crash_handlers.h"
#include "engine/heap/seam.h"
#include "engine/program/libc.h"

namespace cerebro::program {
namespace {

// glibc serves so much with no system call.
constexpr int kKeptBytes = 16 << 20;
// No pointer outlives its run, so ASan's quarantine is emptied after so much.
constexpr size_t kBytesPerPurge = size_t{16} << 20;
constexpr size_t kChunkOverhead = 64;

absl::flat_hash_set<const void*>* live_blocks;
bool has_freed_old_block;
size_t unpurged_bytes;

void OnBlock(const void* block, bool is_new) {
  const FastHeap* const heap = seam::StartedHeap();
  if (heap != nullptr && heap->IsChunk(block)) return;
  if (is_new) {
    live_blocks->insert(block);
    unpurged_bytes +=
        kChunkOverhead + asan::HeaderOf(const_cast<void*>(block)).size;
  } else if (live_blocks->erase(block) == 0) {
    has_freed_old_block = true;
  }
}

// The executor's copy of the input is not the program's.
template <typename Visit>
void ForEachFastBlock(Visit visit) {
  FastHeap* const heap = seam::StartedHeap();
  if (heap == nullptr) return;
  heap->ForEachLiveBlock([&](void* block) {
    if (block != fuzzer::targets_input.data()) visit(*heap, block);
  });
}

// With `int` fields, which every glibc has.
struct mallinfo HeapSizes() {
  static auto* const function = FindInLibc<struct mallinfo()>("mallinfo");
  return function();
}

// Up to and including the header of the free space at the heap's end.
char* UsedEnd() {
  return static_cast<char*>(sbrk(0)) - HeapSizes().keepcost +
         2 * sizeof(size_t);
}

}  // namespace

const char* RunHeap::WhyImpossible() {
  return !SanitizerOwnsHeap() || (__asan_get_shadow_mapping != nullptr &&
                                  asan::HasKnownLayout())
             ? nullptr
             : "the state of this sanitizer cannot be put back";
}

std::optional<Region> RunHeap::Prepare() {
  if (live_blocks == nullptr)
    live_blocks = new absl::flat_hash_set<const void*>;
  if (!SanitizerOwnsHeap()) {
    mallopt(M_MMAP_THRESHOLD, kKeptBytes + kKeptBytes / 2);
    mallopt(M_TRIM_THRESHOLD, 4 * kKeptBytes);
    FindInLibc<void(void*)>("free")(
        FindInLibc<void*(size_t)>("malloc")(kKeptBytes));
    used_end_ = UsedEnd();
  }
  end_ = static_cast<char*>(sbrk(0));
  if (used_end_ == nullptr) return std::nullopt;
  return Region{reinterpret_cast<uintptr_t>(end_ - HeapSizes().arena),
                reinterpret_cast<uintptr_t>(used_end_), false};
}

void RunHeap::Watch() { fuzzer::block_listener = OnBlock; }

// The fast heap gives up the blocks that outlive its run.
void RunHeap::StopWatching() {
  fuzzer::block_listener = nullptr;
  ForEachFastBlock([](FastHeap&, void* block) { live_blocks->insert(block); });
}

bool RunHeap::Release() {
  fuzzer::block_listener = nullptr;
  ForEachFastBlock([](FastHeap& heap, void* block) { heap.Free(block); });
  if (!live_blocks->empty()) {
    for (const void* it : *live_blocks) {
      void* const block = const_cast<void*>(it);
      uint8_t& flags = asan::HeaderOf(block).flags;
      flags = (flags & ~asan::ChunkHeader::kFamilyMask) | asan::kMalloc;
      CallIfLinked(__interceptor_free, block);
    }
    live_blocks->clear();
  }
  if (unpurged_bytes > kBytesPerPurge) {
    unpurged_bytes = 0;
    CallIfLinked(__sanitizer_purge_allocator);
  }
  // Programs get away with taking fresh memory for zeros.
  if (used_end_ != nullptr)
    std::memset(used_end_, 0,
                std::clamp(UsedEnd(), used_end_, end_) - used_end_);
  if (sbrk(0) != end_) brk(end_);
  return !std::exchange(has_freed_old_block, false);
}

}  // namespace cerebro::program
