#ifndef CEREBRO_ENGINE_GTEST_SEARCH_PROPOSER_H_
#define CEREBRO_ENGINE_GTEST_SEARCH_PROPOSER_H_

#include <string>
#include <vector>

#include "engine/gtest/values/type.h"
#include "engine/search/input_format.h"

namespace cerebro::gtest {

// Solves the compares that the bytes of an input do not show how to pass: those
// of whole C++ strings, of sizes, of wide characters and of drawn numbers.
// Returns encoded variants of `value`, whose pools are settled.
std::vector<std::string> Propose(const Type& arguments, Value value,
                                 InputFormat::Recorder record);

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_SEARCH_PROPOSER_H_
