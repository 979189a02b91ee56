#include "engine/gtest/run/helper.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "engine/base/files.h"
#include "engine/base/log.h"
#include "engine/base/text.h"
#include "engine/gtest/run/sandbox.h"
#include "engine/process/process_info.h"

namespace cerebro::gtest {
namespace {

// Its lines are the program, the board, the test and the first folder.
constexpr char kHelperVariable[] = "CEREBRO_FUZZ_HELPER";

constexpr absl::string_view kFlagsOfTheWholeRun[] = {
    "--gtest_filter=", "--gtest_output=", "--gtest_repeat=",
    "--gtest_flagfile=", "--gtest_stream_result_to="};

struct Start {
  std::string directory;
  std::optional<Helper> helper;
  int output = -1;  // While it is muted.
};

Start& ThisStart() {
  static auto& start = *new Start;
  return start;
}

// A rebuild may replace the file while a test runs.
std::string ProgramName() {
  return std::string(absl::StripSuffix(ExecutablePath(), " (deleted)"));
}

}  // namespace

void NoteProgramStart() {
  Start& start = ThisStart();
  const std::vector<std::string> lines =
      absl::StrSplit(absl::NullSafeStringView(getenv(kHelperVariable)),
                     absl::MaxSplits('\n', 3));
  // The base of -base_fuzzer is another program, and has a board of its own.
  if (int board = -1; lines.size() == 4 && lines[0] == ProgramName() &&
                      absl::SimpleAtoi(lines[1], &board)) {
    start.helper = {board, lines[2]};
    [[maybe_unused]] const int ignored = chdir(lines[3].c_str());
    SetHelperMuted(true);
  }
  start.directory = CurrentDirectory();
}

const std::optional<Helper>& ThisHelper() { return ThisStart().helper; }

void SetHelperMuted(bool is_muted) {
  int& output = ThisStart().output;
  fflush(stdout);
  const int other = is_muted ? open("/dev/null", O_WRONLY | O_CLOEXEC) : output;
  if (is_muted)
    output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  dup2(other, STDOUT_FILENO);
  close(other);
}

void EndHelpersHere() { unsetenv(kHelperVariable); }

bool IsRestartedByEngine() {
  return getenv(kJobVariable) != nullptr || getenv(kChannelVariable) != nullptr;
}

absl::StatusOr<int> RunDelegate(const std::string& test,
                                const SharedMemory& board) {
  std::vector<std::string> arguments = OwnCommandLine();
  std::erase_if(arguments, [](const std::string& argument) {
    return std::ranges::any_of(kFlagsOfTheWholeRun,
                               [&](absl::string_view flag) {
                                 return absl::StartsWith(argument, flag);
                               });
  });
  const std::string role =
      absl::StrCat(ProgramName(), "\n", board.descriptor(), "\n", test, "\n",
                   ThisStart().directory);
  SignalInbox inbox;
  const Launcher launcher(inbox, ThisStart().directory);
  const absl::StatusOr<pid_t> child = launcher.Fork({}, [&] {
    setenv(kHelperVariable, role.c_str(), 1);
    setenv("GTEST_FILTER", test.c_str(), 1);
    setenv("GTEST_ALSO_RUN_DISABLED_TESTS", "1", 1);
    RunProgramAgain(arguments);
  });
  const int code = child.ok() ? WaitFor(*child, inbox) : 0;
  inbox.Restore();
  if (!child.ok()) return child.status();
  return code;
}

void RunProgramAgain(std::vector<std::string> arguments) {
  for (const char* name :
       {"GTEST_OUTPUT", "XML_OUTPUT_FILE", "GTEST_TOTAL_SHARDS",
        "GTEST_SHARD_INDEX", "GTEST_REPEAT", "GTEST_FLAGFILE",
        "GTEST_STREAM_RESULT_TO", "TEST_PREMATURE_EXIT_FILE"})
    unsetenv(name);
  const std::string path = ExecutablePath();
  execv(path.c_str(), AsArgv(arguments).data());
  // A rebuild may have replaced the file.
  execv(kOwnExecutable, AsArgv(arguments).data());
  Log("ERROR: %s\n", SystemError("cannot start", path).message());
  _exit(ExitStatus::Unfinished().value());
}

}  // namespace cerebro::gtest
