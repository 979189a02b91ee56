#ifndef CEREBRO_ENGINE_FEEDBACK_FEATURE_H_
#define CEREBRO_ENGINE_FEEDBACK_FEATURE_H_

#include <cstdint>

namespace cerebro {

// A counter together with one of its eight buckets.
using Feature = uint32_t;

// Counters below this index are edges, numbered through all modules. Those
// from it on are not: stack depth, value profile, the harness's extra counters.
inline constexpr uint32_t kFirstAuxiliaryCounter = uint32_t{1} << 28;

constexpr Feature MakeFeature(uint32_t counter, int bucket) {
  return counter * 8 + bucket;
}
constexpr uint32_t CounterOf(Feature feature) { return feature / 8; }
constexpr uint8_t BucketBitOf(Feature feature) { return 1 << (feature % 8); }
constexpr bool IsEdge(uint32_t counter) {
  return counter < kFirstAuxiliaryCounter;
}

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_FEEDBACK_FEATURE_H_
