#include "engine/process/exit_status.h"

#include <csignal>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace cerebro {
namespace {

int CodeOf(Ending ending, Phase phase = Phase::kTarget, int exit_code = 0,
           int signal = 0) {
  Outcome outcome;
  outcome.ending = ending;
  outcome.phase = phase;
  outcome.exit_code = exit_code;
  outcome.signal = signal;
  return ExitStatus::Of(outcome, {.error = 5, .timeout = 6}).value();
}

TEST(ExitStatusTest, EachEndingHasItsCode) {
  EXPECT_EQ(CodeOf(Ending::kNone), 0);
  EXPECT_EQ(CodeOf(Ending::kDeadlySignal), 5);
  EXPECT_EQ(CodeOf(Ending::kTimeout), 6);
  EXPECT_EQ(CodeOf(Ending::kMallocLimit), 71);
  EXPECT_EQ(CodeOf(Ending::kInterrupted), 72);
  EXPECT_EQ(CodeOf(Ending::kFileSizeLimit), 5);
  EXPECT_EQ(CodeOf(Ending::kFileSizeLimit, Phase::kEngine), 1);
}

TEST(ExitStatusTest, ASanitizerKeepsItsCodeButCannotPass) {
  EXPECT_EQ(CodeOf(Ending::kSanitizerReport, Phase::kTarget, 66), 66);
  EXPECT_EQ(CodeOf(Ending::kSanitizerReport, Phase::kTarget, 0, SIGABRT),
            -SIGABRT);
  EXPECT_EQ(CodeOf(Ending::kSanitizerReport), 5);
}

TEST(ExitStatusTest, TheFirstFailureStands) {
  ExitStatus status;
  status.Update(ExitStatus::Of(absl::CancelledError()));
  status.Update(ExitStatus::Unfinished());
  status.Update({});
  EXPECT_EQ(status.value(), 72);
}

}  // namespace
}  // namespace cerebro
