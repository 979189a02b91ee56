#ifndef CEREBRO_ENGINE_SCHEDULE_OBJECTIVES_H_
#define CEREBRO_ENGINE_SCHEDULE_OBJECTIVES_H_

#include <array>
#include <cstddef>
#include <cstdint>

namespace cerebro {

// Seeds are numbered from 0 in the order they were added.
using SeedId = uint32_t;

// The five things by which the sorter compares seeds. All are below 2^31.
struct Objectives {
  static constexpr size_t kCount = 5;

  uint32_t size = 0;
  uint32_t cost = 0;  // The time of its run, in Ticks.
  uint32_t edges = 0;
  bool brought_new_edge = false;
  uint32_t complexity = 0;

  // The objectives turned so that less is better in each.
  std::array<int32_t, kCount> Penalties() const {
    return {static_cast<int32_t>(size), static_cast<int32_t>(cost),
            -static_cast<int32_t>(edges), -int32_t{brought_new_edge},
            -static_cast<int32_t>(complexity)};
  }
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SCHEDULE_OBJECTIVES_H_
