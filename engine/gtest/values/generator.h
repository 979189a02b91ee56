#ifndef CEREBRO_ENGINE_GTEST_VALUES_GENERATOR_H_
#define CEREBRO_ENGINE_GTEST_VALUES_GENERATOR_H_

#include "engine/base/random.h"
#include "engine/gtest/values/type.h"

namespace cerebro::gtest {

// Returns a value within the type's bounds, with no help from coverage. It
// favours what tends to break code: limits, small numbers, empty containers,
// punctuation and repeated values.
// Its lists have at most `elements` more than they need, all together.
Value Generate(const Type& type, Random& random, size_t elements = 64);

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_VALUES_GENERATOR_H_
