#include <algorithm>
#include <array>
#include <map>
#include <vector>

#include "engine/base/random.h"
#include "engine/feedback/counter_scan.h"
#include "engine/feedback/coverage_map.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

extern "C" void __sanitizer_cov_8bit_counters_init(uint8_t* begin,
                                                   uint8_t* end);

namespace cerebro {
namespace {

using ::testing::ElementsAre;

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
    if (VectorScan() != nullptr) {
      ASSERT_TRUE(RunScan(VectorScan(), memory, seen, begin, size) == expected)
          << seed;
    }
  }
  EXPECT_GT(new_count, kCases / 10);
  EXPECT_LT(new_count, kCases * 9 / 10);
}

// Two modules that share a block: edges 0 to 199, and 200 to 299.
class CoverageMapTest : public ::testing::Test {
 protected:
  CoverageMapTest() {
    __sanitizer_cov_8bit_counters_init(&counters[0], &counters[200]);
    __sanitizer_cov_8bit_counters_init(&counters[200], &counters[300]);
  }

  std::vector<Feature> CoverHits() {
    std::vector<Feature> hits;
    map_.ForEachHit([&](Feature feature) { hits.push_back(feature); });
    for (Feature feature : hits) map_.MarkCovered(feature);
    return hits;
  }

  static inline uint8_t counters[301];
  CoverageMap map_{{}};
};

TEST_F(CoverageMapTest, ARunIsNewUntilItsFeaturesAreCovered) {
  for (bool is_new : {true, false}) {
    counters[199] = 1;
    counters[200] = 5;
    EXPECT_EQ(map_.Scan(0), is_new);
    EXPECT_THAT(CoverHits(),
                ElementsAre(MakeFeature(199, 0), MakeFeature(200, 3)));
  }
  counters[200] = 7;
  EXPECT_FALSE(map_.Scan(0));
  counters[200] = 8;
  EXPECT_TRUE(map_.Scan(0));
  CoverHits();
  EXPECT_EQ(map_.covered_edges(), 2U);
  EXPECT_EQ(map_.covered_features(), 3U);
}

TEST_F(CoverageMapTest, KnowsExactlyWhichFeaturesTheLastRunHit) {
  Random random(1);
  for (int round = 0; round < 50; ++round) {
    for (size_t i = random.Below(9); i > 0; --i)
      counters[random.Below(300)] = random.Next();
    map_.Scan(0);
    const std::vector<Feature> hits = CoverHits();
    for (Feature feature = 0; feature < MakeFeature(310, 0); ++feature) {
      ASSERT_EQ(map_.WasHit(feature),
                std::binary_search(hits.begin(), hits.end(), feature));
    }
  }
}

TEST_F(CoverageMapTest, TheSignatureDependsOnBucketsNotCounts) {
  const auto signature = [this](uint8_t count) {
    counters[7] = count;
    map_.Scan(0);
    return map_.Signature();
  };
  EXPECT_EQ(signature(4), signature(7));
  EXPECT_NE(signature(7), signature(8));
}

TEST_F(CoverageMapTest, ADeeperStackIsAFeatureButNoEdge) {
  EXPECT_FALSE(map_.Scan(1000));
  EXPECT_TRUE(map_.Scan(16384));
  CoverHits();
  EXPECT_FALSE(map_.Scan(17000));
  EXPECT_TRUE(map_.Scan(21000));
  EXPECT_EQ(map_.covered_edges(), 0U);
}

}  // namespace
}  // namespace cerebro
