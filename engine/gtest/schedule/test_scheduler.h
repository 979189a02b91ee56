#ifndef CEREBRO_ENGINE_GTEST_SCHEDULE_TEST_SCHEDULER_H_
#define CEREBRO_ENGINE_GTEST_SCHEDULE_TEST_SCHEDULER_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "cerebro/internal/abi.h"
#include "engine/gtest/command_line.h"

namespace cerebro::gtest {

// Gives a program that the scheduler has started the descriptor of its Board.
inline constexpr char kBoardVariable[] = "CEREBRO_FUZZ_BOARD";

// Does --fuzz_for and --fuzz_prune for several tests in turn. Each slice is a
// new run of this program with --fuzz, so that its main(), environments and
// fixtures are as always. `output_flag` is GoogleTest's. Returns the exit code.
absl::StatusOr<int> ScheduleTests(
    const std::vector<const internal::FuzzTest*>& tests,
    const CommandLine& line, const std::string& output_flag);

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_SCHEDULE_TEST_SCHEDULER_H_
