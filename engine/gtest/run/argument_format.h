#ifndef CEREBRO_ENGINE_GTEST_RUN_ARGUMENT_FORMAT_H_
#define CEREBRO_ENGINE_GTEST_RUN_ARGUMENT_FORMAT_H_

#include <string>
#include <vector>

#include "engine/gtest/run/subject.h"

namespace cerebro::gtest {

// Hands this process over to the engine, which it tells of the test's types.
[[noreturn]] void BecomeEngine(Subject& subject,
                               std::vector<std::string> arguments);

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_RUN_ARGUMENT_FORMAT_H_
