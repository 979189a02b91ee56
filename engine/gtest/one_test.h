#ifndef CEREBRO_ENGINE_GTEST_ONE_TEST_H_
#define CEREBRO_ENGINE_GTEST_ONE_TEST_H_

#include <vector>

#include "cerebro/internal/abi.h"
#include "engine/gtest/command_line.h"

namespace cerebro::gtest {

// The fuzz tests of this process, and what it is asked to do with them.
struct Program {
  const internal::Framework* framework = nullptr;
  std::vector<const internal::FuzzTest*> tests;
  CommandLine line;
};

// Runs `test` as the command line says, and gives GoogleTest the results.
// Returns the engine's exit code under --fuzz, and otherwise 0.
int RunOneTest(const Program& program, const internal::FuzzTest& test);

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_ONE_TEST_H_
