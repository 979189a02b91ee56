#ifndef CEREBRO_ENGINE_GTEST_VALUES_GENERATOR_H_
#define CEREBRO_ENGINE_GTEST_VALUES_GENERATOR_H_

// Values within a type's bounds, with no help from coverage. They favour what
// tends to break code: limits, small numbers, empty containers, punctuation and
// repeated values.

#include <cstddef>
#include <vector>

#include "engine/base/random.h"
#include "engine/gtest/values/type.h"

namespace cerebro::gtest {

// No list has more than `elements` beyond those that it needs.
Value Generate(const Type& type, Random& random, size_t elements = 64);

// The same, but now and then a string or list is long, up to its declared size.
Value GenerateBoldly(const Type& type, Random& random);

// A value of `whole` that holds `value` in the place of `part`.
Value GenerateAround(const Type& whole, const Type& part, Value value,
                     Random& random);

// A string or list of that size, if `type` has one.
Value GenerateOfSize(const Type& type, size_t size, Random& random);

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_VALUES_GENERATOR_H_
