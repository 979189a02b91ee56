#include "engine/feedback/counter_scan.h"

#include <algorithm>
#include <cstring>

namespace cerebro {
namespace {

bool AllZero(const uint8_t* block) {
  uint64_t any = 0;
  for (size_t at = 0; at < kScanBlockSize; at += sizeof(any)) {
    uint64_t word;
    std::memcpy(&word, block + at, sizeof(word));
    any |= word;
  }
  return any == 0;
}

}  // namespace

bool ScanScalar(const CounterRegion& region, const BucketTable& table,
                HitBlocks& hits) {
  constexpr ptrdiff_t kBlock = kScanBlockSize;
  const auto size = static_cast<ptrdiff_t>(region.size);
  const auto lead = static_cast<ptrdiff_t>(
      reinterpret_cast<uintptr_t>(region.counters) % kScanBlockSize);
  uint8_t unseen = 0;
  for (ptrdiff_t block = -lead; block < size; block += kBlock) {
    const ptrdiff_t begin = std::max<ptrdiff_t>(block, 0);
    const ptrdiff_t end = std::min(block + kBlock, size);
    if (end - begin == kBlock && AllZero(region.counters + block)) continue;
    uint8_t* buckets = hits.buckets + hits.size * kScanBlockSize;
    std::memset(buckets, 0, kScanBlockSize);
    uint8_t any = 0;
    for (ptrdiff_t i = begin; i < end; ++i) {
      const uint8_t bucket = table.Bucket(region.counters[i]);
      region.counters[i] = 0;
      buckets[i - block] = bucket;
      any |= bucket;
      unseen |= bucket & ~region.seen[i];
    }
    if (any != 0) hits.first_indices[hits.size++] = region.first_index + block;
  }
  return unseen != 0;
}

#if !defined(__x86_64__) && !defined(__aarch64__)
std::vector<ScanFunction> VectorScans() { return {}; }
#endif

ScanFunction FastestScan() {
  const std::vector<ScanFunction> scans = VectorScans();
  return scans.empty() ? ScanScalar : scans[0];
}

}  // namespace cerebro
