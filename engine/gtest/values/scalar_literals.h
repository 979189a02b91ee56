#ifndef CEREBRO_ENGINE_GTEST_VALUES_SCALAR_LITERALS_H_
#define CEREBRO_ENGINE_GTEST_VALUES_SCALAR_LITERALS_H_

// Numbers and strings as C++.

#include <string>

#include "engine/gtest/values/phrase.h"
#include "engine/gtest/values/type.h"

namespace cerebro::gtest {

std::string NumberLiteral(const Type& type, uint64_t bits);
Phrase TextLiteral(const Type& type, const std::string& bytes);

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_VALUES_SCALAR_LITERALS_H_
