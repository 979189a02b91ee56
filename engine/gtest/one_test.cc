#include "engine/gtest/one_test.h"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>

#include "absl/strings/str_cat.h"
#include "engine/base/command.h"
#include "engine/base/log.h"
#include "engine/base/status_macros.h"
#include "engine/gtest/data/orphans.h"
#include "engine/gtest/modes/modes.h"
#include "engine/gtest/run/death_tests.h"
#include "engine/gtest/run/fixture.h"
#include "engine/gtest/run/helper.h"
#include "engine/gtest/run/narration.h"
#include "engine/gtest/run/sandbox.h"
#include "engine/gtest/run/summary.h"
#include "engine/gtest/schedule/test_scheduler.h"
#include "engine/process/launcher.h"
#include "engine/process/process_info.h"

namespace cerebro::gtest {
namespace {

using internal::Result;

void ReportOrphans(const Program& program, const Subject& subject) {
  for (const Orphan& orphan : OrphansOf(subject.test(), program.tests)) {
    const std::string text = absl::StrCat(
        "no fuzz test of this program replays the findings in ",
        ShellWord(orphan.path),
        ". If their test was renamed, rename the folder too; if it is gone, "
        "remove the folder.");
    if (orphan.is_sure) {
      subject.Fail("ERROR: " + text);
    } else {
      Log("WARNING: %s\n", text);
    }
  }
}

absl::Status Run(const Program& program, const internal::FuzzTest& test,
                 Board& board) {
  const CommandLine& line = program.line;
  CEREBRO_ASSIGN_OR_RETURN(settings, TestSettings::Of(test));
  if (test.is_of_fuzztest) {
    settings.flags.insert(settings.flags.end(), line.from_fuzztest.begin(),
                          line.from_fuzztest.end());
  }
  Subject subject(test, *program.framework, std::move(settings), board);
  CEREBRO_RETURN_IF_ERROR(subject.status());
  if (line.input) return RunOneInput(subject, line);
  if (ThisHelper()) {
    NarrateIfAsked(subject);
    if (IsRestartedByEngine()) RunAsWorker(subject);
  }
  board.is_counting = true;
  board.samples.set_wanted(std::min<size_t>(
      line.samples.value_or(subject.settings().samples), Samples::kCapacity));
  const bool is_ordinary = line.patterns.empty();
  board.is_interrupted =
      !RunWithFixture(subject, [&](std::vector<Input>* passed) {
        return is_ordinary ? RunAsTest(subject, line, passed)
                           : RunAsFuzzer(subject, line, passed);
      });
  if (!board.is_interrupted)
    Review(subject, /*is_strict=*/is_ordinary && subject.settings().runs > 0);
  if (line.for_engine.empty() || board.is_searching)
    ReportOrphans(program, subject);
  return absl::OkStatus();
}

void RunHere(const Program& program, const internal::FuzzTest& test,
             Board& board) {
  const absl::Status status = Run(program, test, board);
  board.has_error = !status.ok();
  if (status.ok()) return;
  board.messages.Add(Result::kFailure, test.file, test.line,
                     absl::StrCat("ERROR: ", status.message()));
}

void RunAsHelper(const Program& program, const internal::FuzzTest& test) {
  if (ThisHelper()->test != FullName(test)) return;
  const auto memory = SharedMemory::Attach(ThisHelper()->board);
  if (!memory.ok() || memory->size() != sizeof(Board)) return;
  Board& board = *static_cast<Board*>(memory->data());
  board.has_begun = true;
  SetHelperMuted(false);
  RunHere(program, test, board);
  SetHelperMuted(true);
  board.is_done = true;
}

// Returns false if the delegate does not get as far as the test.
bool Delegate(const internal::FuzzTest& test, const SharedMemory& memory) {
  Board& board = *static_cast<Board*>(memory.data());
  const absl::StatusOr<int> code = RunDelegate(FullName(test), memory);
  if (board.is_done) return true;
  board.is_interrupted = code.value_or(0) == ExitStatus::Interrupted().value();
  if (board.is_interrupted) return true;
  if (!board.has_begun) {
    Log("WARNING: this program has threads, and a second run of it does not "
        "get "
        "to %s; does its set-up need something that this run holds?\n",
        FullName(test));
    return false;
  }
  board.messages.Add(Result::kFailure, test.file, test.line,
                     absl::StrCat("The process that ran the test ",
                                  DescribeEnd(*code), "; see above."));
  return true;
}

}  // namespace

int RunOneTest(const Program& program, const internal::FuzzTest& test) {
  if (program.line.death_test_pipe >= 0)
    RefuseDeathTest(program.line.death_test_pipe);
  if (ThisHelper()) {
    RunAsHelper(program, test);
    return 0;
  }
  const internal::Framework& framework = *program.framework;
  const bool needs_delegate = !CanFork() && !IsUnderDebugger(getpid()) &&
                              !IsRestartedByEngine() && !program.line.input;
  const int descriptor = TakeRestartValue(kBoardVariable);
  const absl::StatusOr<SharedMemory> memory =
      descriptor >= 0 ? SharedMemory::Attach(descriptor)
                      : SharedMemory::Create(sizeof(Board), needs_delegate);
  if (!memory.ok()) {
    framework.report(Result::kFailure, test.file, test.line,
                     std::string(memory.status().message()).c_str());
    return 0;
  }
  Board& board = *static_cast<Board*>(memory->data());
  if (!needs_delegate || !Delegate(test, *memory))
    RunHere(program, test, board);
  for (const Message& message : board.messages.Read()) {
    framework.report(message.result,
                     message.file.empty() ? nullptr : message.file.c_str(),
                     message.line, message.text.c_str());
  }
  fflush(nullptr);
  for (const Message& message : board.afterword.Read()) LogText(message.text);
  if (board.is_interrupted) DieBySignal(SIGINT);
  if (!board.has_error && !program.line.input)
    ReportCounts(framework, test, board);
  return board.exit_code;
}

}  // namespace cerebro::gtest
