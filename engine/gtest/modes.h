#ifndef CEREBRO_ENGINE_GTEST_MODES_H_
#define CEREBRO_ENGINE_GTEST_MODES_H_

// The two ways to run a fuzz test. Both report what fails to GoogleTest. An
// error is a mistake in the set-up, or a cancelled status for an interruption.

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/gtest/subject.h"

namespace cerebro::gtest {

// Replays the examples and saved inputs, then searches briefly with a fixed
// seed. Saves nothing.
absl::Status RunAsTest(const Subject& subject);

// Runs the engine with `arguments`, the first of which is the program; then
// shrinks and saves what it has found. Returns the engine's exit code.
absl::StatusOr<int> RunAsFuzzer(const Subject& subject,
                                const std::vector<std::string>& arguments);

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_MODES_H_
