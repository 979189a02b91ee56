#include "engine/heap/fast_heap.h"

#include <sys/auxv.h>

#include <utility>

#include "engine/base/sanitizer.h"
#include "sancov-hooks/loaded_object.h"

namespace fuzzer {

// Calls a function of ASan's. If that follows frame pointers, it finds that
// `caller` has called this one, and no more. Reports show the name; see
// exec/crash_handlers.h for the namespace.
[[gnu::noinline]] void* OnTheFastHeap(uintptr_t function, size_t first,
                                      size_t second, uintptr_t caller,
                                      bool follows_frame_pointers) {
  auto* frame = static_cast<volatile uintptr_t*>(__builtin_frame_address(0));
  const uintptr_t outer_frame = frame[0];
  const uintptr_t return_address = frame[1];
  if (follows_frame_pointers) {
    frame[0] = 0;
    frame[1] = caller;
  }
  void* const block =
      reinterpret_cast<void* (*)(size_t, size_t)>(function)(first, second);
  frame[0] = outer_frame;
  frame[1] = return_address;
  return block;
}

}  // namespace fuzzer

namespace cerebro {
namespace {

using asan::ChunkHeader;
using asan::HeaderOf;

// The quarantine has the last run's blocks, and as many older ones as weigh
// this much. A weight is about the cache that a chunk takes up.
constexpr size_t kQuarantineWeight = size_t{256} << 10;
constexpr size_t kHeaviestChunk = size_t{16} << 10;
constexpr size_t kChunkOverhead = 48;

template <typename T>
uintptr_t Word(T* pointer) {
  return reinterpret_cast<uintptr_t>(pointer);
}

// The frame under the allocator's, or 0.
uintptr_t AllocatingFrame(void* address) {
  void* pcs[2] = {};
  int thread = 0;
  CallIfLinked(__asan_get_alloc_stack, address, pcs, std::size(pcs), &thread);
  return Word(pcs[1]);
}

}  // namespace

void FastHeap::Start(const Source& source, const asan::Settings& settings,
                     size_t most_bytes) {
  source_ = source;
  settings_ = settings;
  most_bytes_ = most_bytes;
  largest_block_ =
      std::min({kLargestBlock, most_bytes / 4, settings.largest_block / 2});
  for (size_t size = kAlignment; size <= kLargestBlock;
       size += std::max(kAlignment, std::bit_floor(size) / 4)) {
    Bin& bin = bins_[SizeClassOf(size)];
    bin.capacity = size;
    bin.weight = std::min(size, kHeaviestChunk) + kChunkOverhead;
    bins_[SizeClassOf(size) + kSizeClasses] = bin;
  }
  void* const block = MakeBlock(1, /*is_wide=*/false, /*caller=*/0);
  if (settings.takes_stacks) own_frame_ = AllocatingFrame(block);
  fuzzer::OnTheFastHeap(Word(source.free), Word(block), 0, /*caller=*/0,
                        settings.follows_frame_pointers);
  free_context_ = *static_cast<volatile uint64_t*>(block);
}

void* FastHeap::MakeBlock(size_t size, bool is_wide, uintptr_t caller) const {
  return fuzzer::OnTheFastHeap(
      is_wide ? Word(source_.memalign) : Word(source_.malloc),
      is_wide ? kWideAlignment : size, size, caller,
      settings_.follows_frame_pointers);
}

bool FastHeap::Refill(size_t index, void* caller) {
  Bin& bin = bins_[index];
  has_run_out_ |= pool_bytes_ + bin.capacity + kChunkOverhead > most_bytes_;
  if (has_run_out_) return false;
  is_refilling_ = true;
  void* const block =
      MakeBlock(bin.capacity, index >= kSizeClasses, Word(caller));
  is_refilling_ = false;
  if (block == nullptr) return false;
  Set(block, kPooled);
  lowest_ = std::min(lowest_, Word(block));
  highest_ = std::max(highest_, Word(block));
  bin.idle.push_back(static_cast<char*>(block));
  pool_bytes_ += bin.capacity + kChunkOverhead;
  ++refills_;
  return true;
}

void FastHeap::Disown(const void* block) {
  const auto address = Word(block);
  if (address < lowest_ || address > highest_ ||
      !(Has(block, kPooled) || Has(block, kSurvivor)))
    return;
  Set(block, kOrdinary);
  has_disowned_ = true;
}

int64_t FastHeap::EndRun() {
  fast_run.thread = nullptr;
  const size_t live = uses_.size() - run_begin_ - std::exchange(frees_, 0);
  if (live != 0) RemoveSurvivors();
  has_disowned_ = false;
  if (has_run_out_) ReleaseIdleChunks();
  // When memory is short, the older ones weigh too much in any case.
  while (quarantine_begin_ < run_begin_ &&
         (quarantine_weight_ > kQuarantineWeight || has_run_out_)) {
    const Use& use = uses_[quarantine_begin_++];
    quarantine_weight_ -= bins_[use.bin].weight;
    bins_[use.bin].idle.push_back(use.block);
  }
  if (2 * quarantine_begin_ > uses_.size()) {
    uses_.erase(uses_.begin(),
                uses_.begin() + std::exchange(quarantine_begin_, 0));
  }
  run_begin_ = uses_.size();
  has_run_out_ = false;
  return live - std::exchange(refills_, 0);
}

// And the blocks that ASan has freed. Another thread may be having one freed
// just now, which unmarks it first.
void FastHeap::RemoveSurvivors() {
  // ASan may have handed such a chunk back, and then its last use counts.
  absl::flat_hash_map<char*, const Use*> last_uses;
  if (has_disowned_ && refills_ > 0) {
    for (size_t i = run_begin_; i < uses_.size(); ++i)
      last_uses[uses_[i].block] = &uses_[i];
  }
  const auto is_gone = [&](const Use& use) {
    const bool is_own = Has(use.block, kPooled) &&
                        (last_uses.empty() || last_uses[use.block] == &use);
    if (is_own &&
        std::atomic_ref(HeaderOf(use.block).state) ==
            ChunkHeader::kQuarantined &&
        Has(use.block, kPooled))
      return false;
    pool_bytes_ -= bins_[use.bin].capacity + kChunkOverhead;
    quarantine_weight_ -= bins_[use.bin].weight;
    if (!is_own) return true;
    NameCaller(use);
    const bool may_leak =
        (~HeaderOf(use.block).flags & ChunkHeader::kIgnoredByLsan) != 0;
    Set(use.block, may_leak ? kSurvivor : kOrdinary);
    if (may_leak) survivors_.push_back(use.block);
    return true;
  };
  uses_.erase(std::remove_if(uses_.begin() + run_begin_, uses_.end(), is_gone),
              uses_.end());
}

void FastHeap::NameCaller(const Use& use) {
  const auto [at, is_new] = callers_.try_emplace(use.caller);
  Caller& caller = at->second;
  if (is_new) {
    const hooks::LoadedObject object = hooks::ObjectAt(use.caller);
    void* const model = MakeBlock(1, /*is_wide=*/false, use.caller);
    caller = {model != nullptr ? HeaderOf(model).context : free_context_,
              !object.is_executable() && object.base == getauxval(AT_BASE)};
    source_.free(model);
  }
  HeaderOf(use.block).context = caller.context;
  // LeakSanitizer excuses those, by the frame that is ours here.
  if (caller.is_loader)
    HeaderOf(use.block).flags |= ChunkHeader::kIgnoredByLsan;
}

void FastHeap::HideSurvivors(bool hides) {
  hides_survivors_ = hides;
  for (char* block : survivors_) {
    if (!Has(block, kSurvivor)) continue;
    uint8_t& flags = HeaderOf(block).flags;
    flags = hides ? flags | ChunkHeader::kIgnoredByLsan
                  : flags & ~ChunkHeader::kIgnoredByLsan;
  }
}

void FastHeap::ForgetSurvivors() {
  for (char* block : survivors_) {
    if (Has(block, kSurvivor)) Set(block, kOrdinary);
  }
  survivors_.clear();
}

// They have been of no use in a run that wanted others.
void FastHeap::ReleaseIdleChunks() {
  for (Bin& bin : bins_) {
    for (char* block : std::exchange(bin.idle, {})) {
      HeaderOf(block).state = ChunkHeader::kAllocated;
      HeaderOf(block).flags = asan::kMalloc;
      Set(block, kOrdinary);
      source_.free(block);
      pool_bytes_ -= bin.capacity + kChunkOverhead;
    }
  }
}

bool FastHeap::PrepareReport(void* address) {
  if (own_frame_ == 0 || AllocatingFrame(address) != own_frame_) return false;
  void* block = nullptr;
  size_t size = 0;
  CallIfLinked(__asan_locate_address, address, nullptr, 0, &block, &size);
  const auto use =
      std::find_if(uses_.rbegin(), uses_.rend(),
                   [&](const Use& it) { return it.block == block; });
  if (use != uses_.rend()) NameCaller(*use);
  return true;
}

}  // namespace cerebro
