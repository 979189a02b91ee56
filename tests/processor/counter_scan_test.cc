#include "engine/feedback/counter_scan.h"

#include <algorithm>
#include <array>
#include <map>
#include <vector>

#include "engine/base/random.h"
#include "gtest/gtest.h"

namespace cerebro {
namespace {

TEST(BucketTableTest, HasAflsBuckets) {
  constexpr int kLeast[] = {1, 2, 3, 4, 8, 16, 32, 128};
  EXPECT_EQ(kHitCountBuckets.Bucket(0), 0);
  for (int count = 1; count < 256; ++count) {
    const int bucket = std::upper_bound(kLeast, kLeast + 8, count) - kLeast - 1;
    ASSERT_EQ(kHitCountBuckets.Bucket(count), 1 << bucket) << count;
    ASSERT_EQ(kSingleBucket.Bucket(count), 1) << count;
  }
}

constexpr size_t kMemorySize = 12 * kScanBlockSize;
using Memory = std::array<uint8_t, kMemorySize>;

struct ScanResult {
  bool is_new;
  std::map<int32_t, uint8_t> buckets;  // By index.
  Memory memory_after;

  bool operator==(const ScanResult&) const = default;
};

ScanResult RunScan(ScanFunction scan, const Memory& before, const Memory& seen,
                   size_t begin, size_t size) {
  alignas(kScanBlockSize) Memory memory = before;
  std::vector<int32_t> indices(kMemorySize / kScanBlockSize + 1);
  std::vector<uint8_t> buckets(indices.size() * kScanBlockSize);
  HitBlocks hits = {indices.data(), buckets.data(), 0};
  ScanResult result = {};
  result.is_new =
      scan({&memory[begin], size, &seen[begin], static_cast<int32_t>(begin)},
           kHitCountBuckets, hits);
  for (size_t i = 0; i < hits.size * kScanBlockSize; ++i) {
    if (buckets[i] != 0) {
      result.buckets[indices[i / kScanBlockSize] + i % kScanBlockSize] =
          buckets[i];
    }
  }
  result.memory_after = memory;
  return result;
}

// The counters lie among other data, at any alignment.
TEST(CounterScanTest, VectorAndScalarScansAgreeWithTheDefinition) {
#if defined(__aarch64__)
  ASSERT_FALSE(VectorScans().empty());
#endif
  int new_count = 0;
  constexpr int kCases = 1500;
  for (uint64_t seed = 0; seed < kCases; ++seed) {
    Random random(seed);
    const size_t begin =
        kScanBlockSize + random.Below(random.OneIn(4) ? 1 : kScanBlockSize);
    const size_t size = random.OneIn(8)
                            ? kScanBlockSize * random.Between(1, 3)
                            : random.Between(1, size_t{8} << random.Below(8));
    const size_t sparseness = 1 << random.Below(9);
    Memory memory;
    Memory seen = {};
    memory.fill(0xEE);
    ScanResult expected = {false, {}, memory};
    for (size_t i = begin; i < begin + size; ++i) {
      memory[i] = random.OneIn(sparseness)
                      ? random.Next() >> (56 + random.Below(8))
                      : 0;
      const uint8_t bucket = kHitCountBuckets.Bucket(memory[i]);
      seen[i] =
          random.Next() | (random.OneIn(size / sparseness + 1) ? 0 : bucket);
      expected.is_new |= (bucket & ~seen[i]) != 0;
      expected.memory_after[i] = 0;
      if (bucket != 0) expected.buckets[i] = bucket;
    }
    new_count += expected.is_new;
    ASSERT_TRUE(RunScan(ScanScalar, memory, seen, begin, size) == expected)
        << seed;
    for (const ScanFunction scan : VectorScans()) {
      ASSERT_TRUE(RunScan(scan, memory, seen, begin, size) == expected) << seed;
    }
  }
  EXPECT_GT(new_count, kCases / 10);
  EXPECT_LT(new_count, kCases * 9 / 10);
}

}  // namespace
}  // namespace cerebro
