#ifndef CEREBRO_ENGINE_GTEST_VALUES_POOL_H_
#define CEREBRO_ENGINE_GTEST_VALUES_POOL_H_

#include "engine/gtest/values/type.h"

namespace cerebro::gtest {

// A domain that depends on other values has no type until the test runs. In an
// input it is a pool: a list each of integers, floating-point numbers and
// strings. Returns the value of `type` that takes its numbers, sizes, choices
// and strings from those in order. `pool` then holds exactly what was taken.
Value Draw(const Type& type, Value& pool);

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_VALUES_POOL_H_
