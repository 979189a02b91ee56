#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "sancov-hooks/hook_mode.h"
#include "tests/engine/exec/fake_target.h"
#include "tests/support/process.h"

namespace cerebro {
namespace {

using ::testing::ExitedWithCode;

TEST(ExecutorTest, TheTargetGetsACopyWhileTheChannelHoldsTheInput) {
  Executor& executor = FakeExecutor();
  Channel& channel = executor.channel();
  const uint64_t runs = executor.runs();
  fake_target = [&](absl::string_view input) {
    EXPECT_EQ(input, "abc");
    EXPECT_EQ(channel.input(), "abc");
    EXPECT_NE(input.data(), channel.input().data());
    EXPECT_EQ(channel.phase, Phase::kTarget);
    EXPECT_EQ(hooks::Mode(), hooks::kRecord);
    return -1;
  };
  EXPECT_FALSE(executor.Run("abc", hooks::kRecord, Origin::kGiven).accepted);
  EXPECT_EQ(channel.phase, Phase::kEngine);
  EXPECT_EQ(channel.runs, runs + 1);
  EXPECT_EQ(hooks::Mode(), 0);
}

TEST(ExecutorTest, ATickIsAttendedToOnceAndAStopForGood) {
  Executor& executor = FakeExecutor();
  executor.channel().attention = kTick;
  EXPECT_TRUE(executor.needs_attention());
  EXPECT_TRUE(executor.Attend());
  EXPECT_FALSE(executor.needs_attention());
  executor.channel().attention = kStop;
  EXPECT_FALSE(executor.Attend());
  EXPECT_FALSE(executor.Attend());
  executor.channel().attention = 0;
}

TEST(ExecutorDeathTest, ATargetThatWritesToItsInputEndsTheWorker) {
  if (!test::IsEmulated()) GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto run = [] {
    Executor& executor = FakeExecutor();
    fake_target = [](absl::string_view input) {
      return const_cast<char&>(input[2]) = 0;
    };
    executor.Run("abc", 0, Origin::kGiven);
  };
  EXPECT_EXIT(run(), ExitedWithCode(77), "overwrites its const input");
}

}  // namespace
}  // namespace cerebro
