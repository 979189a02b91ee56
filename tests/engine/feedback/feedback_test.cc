#include <algorithm>
#include <set>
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

TEST_F(CoverageMapTest, ListsTheHitsThatAreNotCovered) {
  Random random(1);
  for (int round = 0; round < 200; ++round) {
    for (size_t i = random.Below(40); i > 0; --i)
      counters[random.Below(300)] = random.Next();
    map_.Scan(4096 * random.Below(9));
    std::vector<Feature> expected;
    map_.ForEachHit([&](Feature feature) {
      if (!map_.IsCovered(feature)) expected.push_back(feature);
    });
    ASSERT_EQ(map_.UncoveredHits(), expected);
    CoverHits();
  }
}

TEST_F(CoverageMapTest, SumsTheLeastCountOfEachBucket) {
  for (const uint8_t count : {1, 2, 3, 4, 8, 16, 32, 128}) {
    for (size_t edge = 0; edge < 300; ++edge)
      counters[edge] = count + count / 4;
    map_.Scan(8192);
    EXPECT_EQ(map_.LeastHitCount(), 300U * count);
  }
}

TEST_F(CoverageMapTest, EachEdgeAndBucketHasItsOwnSignature) {
  std::set<uint64_t> signatures;
  for (size_t edge = 0; edge < 300; ++edge) {
    for (const uint8_t count : {1, 2, 3, 4, 8, 16, 32, 128}) {
      counters[edge] = count;
      map_.Scan(0);
      signatures.insert(map_.Signature());
    }
  }
  EXPECT_EQ(signatures.size(), 300U * 8);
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
