#ifndef CEREBRO_ENGINE_GTEST_VALUES_POOL_H_
#define CEREBRO_ENGINE_GTEST_VALUES_POOL_H_

// A domain that depends on other values has no type until the test runs. In an
// input it is a pool: a list each of integers, floating-point numbers and
// strings. A value takes its numbers, sizes, choices and strings from those in
// order. What they lack is zero, unless the pool has a fill: a seed from which
// the rest is made. All of this is a part of the encoding.

#include <cstdint>
#include <optional>

#include "engine/gtest/values/type.h"

namespace cerebro::gtest {

enum PoolPart { kIntegers, kFloats, kStrings, kPoolParts };

// Returns the value of `type` that `pool` gives. `pool` then gives the same,
// holds each part as it was taken, and has nothing to spare. Of a long fill it
// holds only the start, unless it `spells_out_all`.
Value Draw(const Type& type, Value& pool, bool spells_out_all);

// A pool that gives `value`, if there is one.
std::optional<Value> PoolFor(const Type& type, const Value& value);

void AddFill(uint32_t seed, Value& pool);

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_VALUES_POOL_H_
