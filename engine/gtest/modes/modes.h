#ifndef CEREBRO_ENGINE_GTEST_MODES_MODES_H_
#define CEREBRO_ENGINE_GTEST_MODES_MODES_H_

// The ways to run a fuzz test. They leave what fails on the board. An error is
// a mistake in the set-up, or a cancelled status for an interruption. `passed`
// is as in Mode.

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "engine/gtest/command_line.h"
#include "engine/gtest/run/subject.h"

namespace cerebro::gtest {

// Replays the examples, seeds and saved inputs, then searches briefly with a
// fixed seed. Saves nothing, but for a new failure under --fuzz_keep.
absl::Status RunAsTest(Subject& subject, const CommandLine& line,
                       std::vector<Input>* passed);

// Runs the engine; then shrinks and saves what it has found. Leaves the
// engine's exit code on the board.
absl::Status RunAsFuzzer(Subject& subject, const CommandLine& line,
                         std::vector<Input>* passed);

// Runs the input that --fuzz_input names as an ordinary test would, for a
// debugger; or under --fuzz_keep, saves it as a finding.
absl::Status RunOneInput(Subject& subject, const CommandLine& line);

// For a helper that the engine has started as one of its processes.
[[noreturn]] void RunAsWorker(Subject& subject);

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_MODES_MODES_H_
