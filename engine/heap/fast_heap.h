#ifndef CEREBRO_ENGINE_HEAP_FAST_HEAP_H_
#define CEREBRO_ENGINE_HEAP_FAST_HEAP_H_

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "absl/base/optimization.h"
#include "absl/container/flat_hash_map.h"
#include "engine/heap/asan_chunk.h"
#include "engine/heap/asan_runtime.h"
#include "engine/heap/fast_run.h"

namespace cerebro {

// A pool of ASan's own chunks, which one thread allocates and frees during a
// run with no stack trace, no lock and a quarantine that fits in the cache. To
// the rest of ASan they are ordinary blocks, with its red zones and headers. So
// whatever is unusual or wrong is left to ASan's functions, and LeakSanitizer
// sees a block that outlives its run.
class FastHeap {
 public:
  static constexpr size_t kWideAlignment = 64;

  // ASan's functions, past any redirection.
  struct Source {
    void* (*malloc)(size_t size);
    void* (*memalign)(size_t alignment, size_t size);
    void (*free)(void* block);
  };

  // For the calling thread. `source.free` has to call Disown(), on any thread.
  void Start(const Source& source, const asan::Settings& settings,
             size_t most_bytes);
  // From now on all new blocks are ASan's.
  void Stop() { largest_block_ = 0; }

  // Between these two the heap serves the thread. With `fills_all`, no new
  // block has any old or zero bytes.
  [[gnu::always_inline]] void BeginRun(bool fills_all) {
    if (!survivors_.empty() && !hides_survivors_) ForgetSurvivors();
    fast_run = {__builtin_thread_pointer(),
                reinterpret_cast<uintptr_t>(__builtin_frame_address(0))};
    fill_size_ = fills_all ? SIZE_MAX : settings_.fill_size;
  }
  // Returns how many more blocks it has handed out than taken back, without
  // those that `source` has just made.
  int64_t EndRun();

  // These return null, having done nothing, for what is ASan's job.
  // `caller` is the return address. `alignment` is kWideAlignment at most.
  void* Allocate(size_t size, asan::Family family, size_t alignment,
                 void* caller) {
    char* const block = Take(size, family, alignment, caller);
    if (block != nullptr)
      std::memset(block, settings_.fill_byte, std::min(size, fill_size_));
    return block;
  }
  void* AllocateZeros(size_t size, void* caller) {
    char* const block =
        size <= kLargestZeroedBlock
            ? Take(size, asan::kMalloc, asan::kMallocAlignment, caller)
            : nullptr;
    return block != nullptr ? std::memset(block, 0, size) : nullptr;
  }
  // Whether `block` is live, of this run and of that family.
  bool Holds(void* block, asan::Family family) const {
    const auto address = reinterpret_cast<uintptr_t>(block);
    return fast_run.IsOnThisThread() && address >= lowest_ &&
           address <= highest_ && address % kAlignment == 0 &&
           Has(block, kPooled) &&
           asan::HeaderOf(block).state == asan::ChunkHeader::kAllocated &&
           (asan::HeaderOf(block).flags & asan::ChunkHeader::kFamilyMask) ==
               family;
  }
  // For a block that it holds.
  void Free(void* block) {
    asan::ChunkHeader& header = asan::HeaderOf(block);
    header.state = asan::ChunkHeader::kQuarantined;
    std::memcpy(block, &free_context_, sizeof(free_context_));
    std::memset(asan::ShadowOf(block), asan::kFreed,
                (header.size + asan::kGranule - 1) / asan::kGranule);
    ++frees_;
  }

  // Visits the blocks of this run that it still holds.
  template <typename Visit>
  void ForEachLiveBlock(Visit visit) {
    for (size_t i = uses_.size();
         i > run_begin_ && uses_.size() - run_begin_ > frees_;) {
      char* const block = uses_[--i].block;
      if (Has(block, kPooled) &&
          asan::HeaderOf(block).state == asan::ChunkHeader::kAllocated)
        visit(block);
    }
  }
  // Whether a block that ASan is allocating or freeing is a chunk of the pool.
  bool IsChunk(const void* block) const {
    const auto address = reinterpret_cast<uintptr_t>(block);
    return is_refilling_ ||
           (address >= lowest_ && address <= highest_ && Has(block, kPooled));
  }

  // To be called before ASan frees any block.
  void Disown(const void* block);
  // Follows __lsan_disable() and __lsan_enable().
  void SetIgnoresLeaks(bool does) {
    leak_flags_ = does ? asan::ChunkHeader::kIgnoredByLsan : 0;
  }

  // The blocks that the last run has left are ASan's, with a stack that has
  // only their caller. This keeps them from LeakSanitizer, or shows them again.
  // Runs in between do not count as the last.
  void HideSurvivors(bool hides);

  // For a report on `address`: whether that is in or near a block of this heap,
  // whose stacks are not ASan's own. It gives the block its caller.
  bool PrepareReport(void* address);

  size_t pool_bytes() const { return pool_bytes_; }

 private:
  static constexpr size_t kAlignment = 16;
  static constexpr size_t kLargestBlock = size_t{16} << 20;
  // A larger one is cheaper from the kernel, with pages that are never touched.
  static constexpr size_t kLargestZeroedBlock = size_t{1} << 20;
  // Sizes go in steps of kAlignment up to here, and then of a quarter at most.
  static constexpr size_t kLargestEvenSize = 128;
  static constexpr size_t kSizeClasses = 8 + 4 * 17;
  // The shadow of a chunk's header. ASan reports an access to each kind alike.
  using Mark = std::array<uint8_t, 2>;
  static constexpr Mark kOrdinary = {asan::kRedZone, asan::kRedZone};
  static constexpr Mark kPooled = {asan::kArrayCookie, asan::kRedZone};
  static constexpr Mark kSurvivor = {asan::kArrayCookie, asan::kArrayCookie};

  // The chunks of one size and alignment.
  struct Bin {
    std::vector<char*> idle;  // The last to leave the quarantine is on top.
    uint32_t capacity = 0;
    uint32_t weight = 0;  // In the quarantine.
  };
  struct Caller {
    uint64_t context;
    bool is_loader;
  };
  struct Use {
    char* block;
    uintptr_t caller : 56;
    uintptr_t bin : 8;
  };

  static size_t SizeClassOf(size_t size) {
    if (size <= kLargestEvenSize) return (size - 1) / kAlignment;
    const int shift = std::bit_width(size - 1) - 3;
    return 4 * shift - 16 + ((size - 1) >> shift);
  }
  static bool Has(const void* block, const Mark& mark) {
    return std::memcmp(asan::ShadowOf(block) - mark.size(), mark.data(),
                       mark.size()) == 0;
  }
  static void Set(const void* block, const Mark& mark) {
    std::memcpy(asan::ShadowOf(block) - mark.size(), mark.data(), mark.size());
  }

  [[gnu::always_inline]] char* Take(size_t size, asan::Family family,
                                    size_t alignment, void* caller) {
    if (!fast_run.IsOnThisThread() || size - 1 >= largest_block_)
      return nullptr;
    const size_t index =
        SizeClassOf(size) + (alignment > kAlignment ? kSizeClasses : 0);
    Bin& bin = bins_[index];
    if (ABSL_PREDICT_FALSE(bin.idle.empty()) && !Refill(index, caller))
      return nullptr;
    char* const block = bin.idle.back();
    bin.idle.pop_back();
    if (!bin.idle.empty())
      __builtin_prefetch(&asan::HeaderOf(bin.idle.back()), 1);
    quarantine_weight_ += bin.weight;
    uses_.push_back({block, reinterpret_cast<uintptr_t>(caller), index});
    asan::ChunkHeader& header = asan::HeaderOf(block);
    header.state = asan::ChunkHeader::kAllocated;
    header.flags = asan::ChunkHeader::FlagsOf(family, alignment) | leak_flags_;
    header.size = size;
    uint8_t* const shadow = asan::ShadowOf(block);
    const size_t whole = size / asan::kGranule;
    std::memset(shadow + whole, asan::kRedZone,
                bin.capacity / asan::kGranule - whole);
    std::memset(shadow, 0, whole);
    if (size % asan::kGranule != 0) shadow[whole] = size % asan::kGranule;
    return block;
  }
  bool Refill(size_t bin, void* caller);
  void* MakeBlock(size_t size, bool is_wide, uintptr_t caller) const;
  void NameCaller(const Use& use);
  void RemoveSurvivors();
  void ForgetSurvivors();
  void ReleaseIdleChunks();

  size_t largest_block_ = 0;
  size_t fill_size_ = 0;
  uintptr_t lowest_ = UINTPTR_MAX;  // Of all chunks, so that others' shadow,
  uintptr_t highest_ = 0;           // which may not exist, is not read.
  uint8_t leak_flags_ = 0;
  // The quarantine, oldest first, and then the blocks of this run.
  std::vector<Use> uses_;
  size_t quarantine_begin_ = 0;
  size_t run_begin_ = 0;
  size_t quarantine_weight_ = 0;
  size_t frees_ = 0;  // These four are of this run.
  size_t refills_ = 0;
  bool has_run_out_ = false;
  bool is_refilling_ = false;
  std::atomic<bool> has_disowned_ = false;
  std::array<Bin, 2 * kSizeClasses> bins_;

  Source source_ = {};
  asan::Settings settings_;
  size_t most_bytes_ = 0;
  size_t pool_bytes_ = 0;
  std::vector<char*> survivors_;  // Each is marked until it is freed.
  bool hides_survivors_ = false;
  uintptr_t own_frame_ = 0;  // In the stack of each chunk.
  uint64_t free_context_ = 0;
  absl::flat_hash_map<uintptr_t, Caller> callers_;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_HEAP_FAST_HEAP_H_
