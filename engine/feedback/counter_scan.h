#ifndef CEREBRO_ENGINE_FEEDBACK_COUNTER_SCAN_H_
#define CEREBRO_ENGINE_FEEDBACK_COUNTER_SCAN_H_

#include <cstddef>
#include <cstdint>
#include <vector>

namespace cerebro {

// Counters are scanned in aligned blocks, which never cross a page.
inline constexpr size_t kScanBlockSize = 128;

// Turns a hit count into one bit. The bucket is the larger of the entries for
// the count's two nibbles.
struct BucketTable {
  uint8_t low_nibble[16];
  uint8_t high_nibble[16];

  uint8_t Bucket(uint8_t count) const {
    const uint8_t low = low_nibble[count & 15];
    const uint8_t high = high_nibble[count >> 4];
    return low > high ? low : high;
  }
};

// AFL's buckets: 1, 2, 3, 4-7, 8-15, 16-31, 32-127, 128 and more.
inline constexpr BucketTable kHitCountBuckets = {
    {0, 1, 2, 4, 8, 8, 8, 8, 16, 16, 16, 16, 16, 16, 16, 16},
    {0, 32, 64, 64, 64, 64, 64, 64, 128, 128, 128, 128, 128, 128, 128, 128}};
inline constexpr BucketTable kSingleBucket = {
    {0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1},
    {0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1}};

struct CounterRegion {
  uint8_t* counters;
  size_t size;  // Above 0.
  // The buckets seen so far, for each counter. Readable for one block's length
  // beyond both ends.
  const uint8_t* seen;
  int32_t first_index;
};

// The blocks in which a run set any counter, in rising order. Both arrays have
// room for every block of the regions scanned, and one more.
struct HitBlocks {
  int32_t* first_indices;  // Below the region's own if it starts mid-block.
  uint8_t* buckets;        // kScanBlockSize for each.
  size_t size;
};

// Appends the region's buckets to `hits`, clears its counters, and returns
// whether any bucket is not in `seen`.
using ScanFunction = bool (*)(const CounterRegion& region,
                              const BucketTable& table, HitBlocks& hits);

bool ScanScalar(const CounterRegion& region, const BucketTable& table,
                HitBlocks& hits);

// Those of the AVX-512, AVX2 and NEON scans that suit this processor, best
// first.
std::vector<ScanFunction> VectorScans();
ScanFunction FastestScan();

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_FEEDBACK_COUNTER_SCAN_H_
