#ifndef CEREBRO_ENGINE_GTEST_RUN_HELPER_H_
#define CEREBRO_ENGINE_GTEST_RUN_HELPER_H_

// A copy of a process lacks its threads. So a program that has any runs a fuzz
// test in helpers: new runs of the program, which come to that test as usual,
// and share its board. The first is the delegate, which takes the place of the
// test's own process. If it has threads too, its workers are helpers as well.

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/process/shared_memory.h"

namespace cerebro::gtest {

struct Helper {
  int board;  // A descriptor.
  std::string test;
};

// Before main(). A helper goes back to where the program began, and mutes what
// GoogleTest prints.
void NoteProgramStart();
// Nothing unless this process is one.
const std::optional<Helper>& ThisHelper();
void SetHelperMuted(bool is_muted);
// What this process starts from now on is no helper.
void EndHelpersHere();

// Whether the engine has started this program again as a part of its run.
bool IsRestartedByEngine();

// Runs `test` in a delegate. Returns its exit code, as WaitFor() does.
absl::StatusOr<int> RunDelegate(const std::string& test,
                                const SharedMemory& board);

// For a forked child: becomes a new run of this program, which writes no report
// of GoogleTest's and is no shard.
[[noreturn]] void RunProgramAgain(std::vector<std::string> arguments);

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_RUN_HELPER_H_
