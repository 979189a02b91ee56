#ifndef CEREBRO_ENGINE_GTEST_GENERATOR_H_
#define CEREBRO_ENGINE_GTEST_GENERATOR_H_

#include "engine/base/random.h"
#include "engine/gtest/type.h"

namespace cerebro::gtest {

// Returns a value within the type's bounds, with no help from coverage. It
// favours what tends to break code: limits, small numbers, empty containers,
// punctuation and repeated values.
Value Generate(const Type& type, Random& random);

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_GENERATOR_H_
