#include "engine/gtest/one_test.h"

#include <csignal>
#include <cstdio>

#include "absl/strings/str_cat.h"
#include "engine/base/command.h"
#include "engine/base/log.h"
#include "engine/base/status_macros.h"
#include "engine/gtest/data/orphans.h"
#include "engine/gtest/modes/modes.h"
#include "engine/gtest/rota/rota.h"
#include "engine/gtest/run/fixture.h"
#include "engine/process/launcher.h"

namespace cerebro::gtest {
namespace {

using internal::Result;

// A search that skips more has checked little.
constexpr uint64_t kMaxSkippedPercent = 90;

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

// Returns false after an interruption.
absl::StatusOr<bool> Run(const Program& program, const internal::FuzzTest& test,
                         Board& board) {
  CEREBRO_ASSIGN_OR_RETURN(settings, TestSettings::Of(test));
  Subject subject(test, *program.framework, std::move(settings), board);
  CEREBRO_RETURN_IF_ERROR(subject.types().status());
  const CommandLine& line = program.line;
  if (line.input) {
    CEREBRO_RETURN_IF_ERROR(RunOneInput(subject, *line.input));
    return true;
  }
  const bool goes_on = RunWithFixture(subject, [&](std::vector<Input>* passed) {
    return line.patterns.empty() ? RunAsTest(subject, passed)
                                 : RunAsFuzzer(subject, line, passed);
  });
  if (line.for_engine.empty() || board.is_searching)
    ReportOrphans(program, subject);
  return goes_on;
}

void ReportCounts(const internal::Framework& framework,
                  const internal::FuzzTest& test, const Board& board) {
  const uint64_t runs = board.runs;
  const uint64_t skips = board.skips;
  absl::PrintF("[   FUZZ   ] %d input%s ran, %d skipped\n", runs,
               runs == 1 ? "" : "s", skips);
  fflush(stdout);
  framework.record("fuzz_runs", absl::StrCat(runs).c_str());
  framework.record("fuzz_skips", absl::StrCat(skips).c_str());
  if (100 * skips <= kMaxSkippedPercent * runs || board.messages.size() > 0)
    return;
  Log("WARNING: %s skipped %d%% of its inputs, and so has checked little; give "
      "it domains or examples that meet its conditions\n",
      FullName(test), 100 * skips / runs);
  if (skips == runs) {
    framework.report(Result::kSkip, test.file, test.line,
                     "Every input was skipped.");
  }
}

}  // namespace

int RunOneTest(const Program& program, const internal::FuzzTest& test) {
  const internal::Framework& framework = *program.framework;
  const int descriptor = TakeRestartValue(kBoardVariable);
  const absl::StatusOr<SharedMemory> memory =
      descriptor >= 0 ? SharedMemory::Attach(descriptor)
                      : SharedMemory::Create(sizeof(Board), false);
  if (!memory.ok()) {
    framework.report(Result::kFailure, test.file, test.line,
                     std::string(memory.status().message()).c_str());
    return 0;
  }
  Board& board = *static_cast<Board*>(memory->data());
  const absl::StatusOr<bool> goes_on = Run(program, test, board);
  if (!goes_on.ok()) {
    board.messages.Add(Result::kFailure, test.file, test.line,
                       absl::StrCat("ERROR: ", goes_on.status().message()));
  }
  for (const Message& message : board.messages.Read()) {
    framework.report(message.result,
                     message.file.empty() ? nullptr : message.file.c_str(),
                     message.line, message.text.c_str());
  }
  fflush(nullptr);
  for (const Message& message : board.afterword.Read()) LogText(message.text);
  if (!goes_on.value_or(true)) DieBySignal(SIGINT);
  if (goes_on.ok() && !program.line.input) ReportCounts(framework, test, board);
  return board.exit_code;
}

}  // namespace cerebro::gtest
