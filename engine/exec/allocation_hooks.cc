#include "engine/exec/allocation_hooks.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <utility>

#include "engine/base/sanitizer.h"
#include "engine/exec/crash_handlers.h"
#include "engine/exec/stack_trace.h"
#include "engine/process/process_info.h"
#include "sancov-hooks/malloc_limit.h"

namespace fuzzer {

using cerebro::Phase;
using cerebro::hooks::cerebro_malloc_limit;

int64_t allocation_balance;
void (*block_listener)(const void*, bool);

namespace {

constexpr size_t kBytesPerSample = size_t{256} << 10;

struct Site {
  uint64_t fingerprint;
  uint64_t growth;
  uintptr_t pcs[32];
  size_t depth;
};

cerebro::Channel* channel;
size_t largest_allowed = SIZE_MAX;

// The first has no stack, and takes the growth that no sample explains.
Site sites[256];
size_t site_count;  // 0 while there is no profile.
Site* sampled_site = sites;
uint64_t sampled_peak;
size_t unsampled_bytes;
std::atomic<bool> is_sampling;

// A block is touched after it has been allocated.
void ChargeGrowth() {
  const uint64_t peak = cerebro::UsagePeakBytes();
  sampled_site->growth += peak - std::exchange(sampled_peak, peak);
}

void Sample(size_t size) {
  unsampled_bytes += size;
  if (unsampled_bytes < kBytesPerSample || is_sampling.exchange(true)) return;
  unsampled_bytes = 0;
  ChargeGrowth();
  Site* const spare = sites + site_count;
  spare->depth = Unwind(absl::MakeSpan(spare->pcs));
  spare->fingerprint = Fingerprint({spare->pcs, spare->depth});
  sampled_site = std::find_if(sites + 1, spare, [spare](const Site& it) {
    return it.fingerprint == spare->fingerprint;
  });
  if (sampled_site == spare && site_count + 1 < std::size(sites)) ++site_count;
  is_sampling = false;
}

void OnNotableAllocation(size_t size) {
  if (is_forked_child || channel->ending != cerebro::Ending::kNone ||
      (channel->phase != Phase::kTarget &&
       channel->phase != Phase::kCustomMutator))
    return;
  if (size > largest_allowed) EndWorker(cerebro::Ending::kMallocLimit, size);
  Sample(size);
}

// Threads may lose a count. That only moves a leak check to another run.
void OnMalloc(const volatile void* block, size_t size) {
  ++allocation_balance;
  if (block_listener != nullptr)
    block_listener(const_cast<const void*>(block), true);
  if (size > cerebro_malloc_limit.largest_allowed) OnNotableAllocation(size);
}

void OnFree(const volatile void* block) {
  --allocation_balance;
  if (block_listener != nullptr)
    block_listener(const_cast<const void*>(block), false);
}

}  // namespace

void InstallAllocationHooks(cerebro::Channel& shared,
                            const cerebro::Limits& limits) {
  channel = &shared;
  if (limits.malloc_mb > 0)
    largest_allowed = (static_cast<size_t>(limits.malloc_mb) << 20) - 1;
  cerebro_malloc_limit = {largest_allowed, OnNotableAllocation};
  cerebro::CallIfLinked(__sanitizer_install_malloc_and_free_hooks, OnMalloc,
                        OnFree);
}

bool CanLimitAllocations() {
  if (cerebro::SanitizerOwnsHeap()) return true;
  static bool is_heard;
  const auto old =
      std::exchange(cerebro_malloc_limit, {0, [](size_t) { is_heard = true; }});
  void* (*volatile allocate)(size_t) = malloc;
  free(allocate(1));
  cerebro_malloc_limit = old;
  return is_heard;
}

void StartAllocationProfile() {
  site_count = 1;
  sampled_peak = cerebro::UsagePeakBytes();
  cerebro_malloc_limit.largest_allowed = 0;
}

absl::Span<const uintptr_t> HeaviestAllocation() {
  if (site_count == 0) return {};
  ChargeGrowth();
  const Site& site = *std::max_element(
      sites, sites + site_count,
      [](const Site& a, const Site& b) { return a.growth < b.growth; });
  return {site.pcs, site.depth};
}

}  // namespace fuzzer
