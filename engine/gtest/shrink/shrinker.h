#ifndef CEREBRO_ENGINE_GTEST_SHRINK_SHRINKER_H_
#define CEREBRO_ENGINE_GTEST_SHRINK_SHRINKER_H_

#include "engine/gtest/shrink/trial.h"

namespace cerebro::gtest {

// Returns the simplest value found that `judge` says shows the same bug as
// `value`: shorter containers, shallower trees, numbers nearer to zero, letters
// for other bytes. Every candidate is within the type's bounds, and none comes
// twice.
Value Shrink(const Type& type, Value value, Judge judge);

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_SHRINK_SHRINKER_H_
