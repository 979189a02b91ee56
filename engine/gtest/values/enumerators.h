#ifndef CEREBRO_ENGINE_GTEST_VALUES_ENUMERATORS_H_
#define CEREBRO_ENGINE_GTEST_VALUES_ENUMERATORS_H_

#include "engine/gtest/values/type.h"

namespace cerebro::gtest {

// Sets `choices` and `is_flags` from the shape, whose pointers are still good.
void FindChoices(Type& type);

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_VALUES_ENUMERATORS_H_
