#ifndef CEREBRO_ENGINE_FEEDBACK_VECTOR_SCAN_H_
#define CEREBRO_ENGINE_FEEDBACK_VECTOR_SCAN_H_

#include <array>

#include "engine/feedback/counter_scan.h"

// What the scans of all processors share.

namespace cerebro {

inline constexpr ptrdiff_t kBlock = kScanBlockSize;

// A window into this has ones in any leading or trailing part of a block.
inline constexpr auto kMasks = [] {
  std::array<uint8_t, 3 * kBlock> masks = {};
  for (ptrdiff_t i = kBlock; i < 2 * kBlock; ++i) masks[i] = 0xFF;
  return masks;
}();

template <typename Scanner>
__attribute__((always_inline)) inline bool ScanWith(const CounterRegion& region,
                                                    const BucketTable& table,
                                                    HitBlocks& hits) {
  const auto size = static_cast<ptrdiff_t>(region.size);
  ptrdiff_t block = -static_cast<ptrdiff_t>(
      reinterpret_cast<uintptr_t>(region.counters) % kScanBlockSize);
  Scanner scanner(region, table, hits);
  if (block < 0) {
    scanner.ScanPartialBlock(block);
    block += kBlock;
  }
  if (block < size) {
    const ptrdiff_t end = size - (size - block) % kBlock;
    scanner.ScanWholeBlocks(block, end);
    if (end < size) scanner.ScanPartialBlock(end);
  }
  hits.size = scanner.hit_count();
  return scanner.found_unseen();
}

// For x86-64 only.
bool ScanAvx512(const CounterRegion& region, const BucketTable& table,
                HitBlocks& hits);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_FEEDBACK_VECTOR_SCAN_H_
