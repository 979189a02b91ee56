#ifndef CEREBRO_ENGINE_GTEST_VALUES_ENUMERATORS_H_
#define CEREBRO_ENGINE_GTEST_VALUES_ENUMERATORS_H_

#include "engine/gtest/values/type.h"

namespace cerebro::gtest {

// Sets `choices` and `is_flags` from the shape, whose pointers are still good,
// as this version of the encoding has them. Returns whether version 1 has them
// otherwise.
bool FindChoices(Type& type, int version);

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_VALUES_ENUMERATORS_H_
