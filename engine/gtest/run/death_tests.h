#ifndef CEREBRO_ENGINE_GTEST_RUN_DEATH_TESTS_H_
#define CEREBRO_ENGINE_GTEST_RUN_DEATH_TESTS_H_

#include "cerebro/internal/abi.h"

namespace cerebro::gtest {

// For a worker. The crash of a child is a finding, unless that child is a death
// test's.
void AllowDeathTests(const internal::Framework& framework);

// For a new run of the program as the child of a threadsafe death test, which
// would repeat the whole search. `pipe` leads to its parent.
[[noreturn]] void RefuseDeathTest(int pipe);

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_RUN_DEATH_TESTS_H_
