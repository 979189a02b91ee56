#ifndef CEREBRO_ENGINE_GTEST_RUN_FIXTURE_H_
#define CEREBRO_ENGINE_GTEST_RUN_FIXTURE_H_

#include <vector>

#include "absl/functional/function_ref.h"
#include "engine/gtest/run/subject.h"

namespace cerebro::gtest {

// Runs the test one way or another. If it uses workers and `passed` is not
// null, it adds inputs that they have passed.
using Mode = absl::FunctionRef<absl::Status(std::vector<Input>* passed)>;

// Runs `mode` with the test's fixture, and leaves what fails on the board.
// Returns false after an interruption.
//
// A shared fixture lives in a child, the host, from which workers are forked.
// Its TearDown() and its mocks must see what the body does, so the host then
// runs the passed inputs itself. If there is a thread by then, which a fork
// would lack, each worker makes its own.
bool RunWithFixture(Subject& subject, Mode mode);

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_RUN_FIXTURE_H_
