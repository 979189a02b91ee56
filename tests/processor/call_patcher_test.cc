#include "engine/exec/call_patcher.h"

#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <string>
#include <thread>

#include "gtest/gtest.h"
#include "sancov-hooks/sites.h"
#include "tests/engine/exec/fake_target.h"

extern "C" void __sanitizer_cov_trace_const_cmp4(uint32_t, uint32_t);

namespace cerebro {
namespace {

__attribute__((noinline)) uint64_t CallOneHook(uint8_t mode) {
  hooks::hook_calls = 0;
  hooks::SetMode(mode);
  __sanitizer_cov_trace_const_cmp4(1, 2);
  hooks::SetMode(0);
  return hooks::hook_calls;
}

// Returns whether the call is still there afterwards.
bool Survives(CallPatcher& patcher, int calls, uint8_t mode = 0) {
  for (int i = 0; i < calls; ++i) CallOneHook(mode);
  patcher.RemoveIdleCalls();
  return CallOneHook(hooks::kCount) == 1;
}

TEST(CallPatcherTest, SwitchesACallOffOnceItHasBeenIdleOftenAndOnAgain) {
  FakeExecutor();
  CallPatcher patcher(/*enabled=*/true);
  EXPECT_TRUE(Survives(patcher, 3));
  EXPECT_FALSE(Survives(patcher, 1000));
  patcher.RestoreCalls();
  EXPECT_TRUE(Survives(patcher, 3));
  EXPECT_FALSE(Survives(patcher, 1000));
  patcher.RestoreCalls();
}

TEST(CallPatcherTest, SwitchesACallOnAgainThatHasLongBeenOff) {
  FakeExecutor();
  CallPatcher patcher(/*enabled=*/true);
  const auto* code = reinterpret_cast<const char*>(CallOneHook);
  const std::string original(code, 128);
  EXPECT_FALSE(Survives(patcher, 1000));
  for (int run = 0; run < 1000; ++run) patcher.RemoveIdleCalls();
  const std::string_view no_op(reinterpret_cast<const char*>(&kNoOp),
                               kCallSize);
  if (syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE, 0,
              0) == 0) {
    EXPECT_NE(std::string(code, 128).find(no_op), std::string::npos);
  }
  EXPECT_EQ(CallOneHook(hooks::kCount), 0U);
  patcher.RestoreCalls();
  EXPECT_EQ(std::string(code, 128), original);
}

TEST(CallPatcherTest, SwitchesACallOffInTheMiddleOfALongRun) {
  FakeExecutor();
  CallPatcher patcher(/*enabled=*/true);
  EXPECT_FALSE(Survives(patcher, 1000));
  patcher.RestoreCalls();
  errno = EDOM;
  for (int i = 0; i < 10000; ++i) CallOneHook(0);
  EXPECT_EQ(errno, EDOM);
  EXPECT_EQ(CallOneHook(hooks::kCount), 0U);
  patcher.RestoreCalls();
  EXPECT_EQ(CallOneHook(hooks::kCount), 1U);
}

TEST(CallPatcherTest, LeavesACallThatIsStillOfUse) {
  FakeExecutor();
  CallPatcher patcher(/*enabled=*/true);
  EXPECT_TRUE(Survives(patcher, 1000, hooks::kCount | hooks::kRecord));
  EXPECT_FALSE(Survives(patcher, 1000, 0));
  patcher.RestoreCalls();
}

TEST(CallPatcherTest, DoesNothingUnlessEnabled) {
  FakeExecutor();
  CallPatcher patcher(/*enabled=*/false);
  EXPECT_TRUE(Survives(patcher, 1000));
}

TEST(CallPatcherTest, PatchesWhileAnotherThreadRunsTheCall) {
  FakeExecutor();
  CallPatcher patcher(/*enabled=*/true);
  EXPECT_FALSE(Survives(patcher, 1000));
  std::atomic<bool> is_done = false;
  std::thread other([&] {
    while (!is_done) CallOneHook(0);
  });
  for (int round = 0; round < 200; ++round) {
    patcher.RestoreCalls();
    Survives(patcher, 1000);
    for (int run = 0; run < 200; ++run) patcher.RemoveIdleCalls();
  }
  is_done = true;
  other.join();
  patcher.RestoreCalls();
  EXPECT_EQ(CallOneHook(hooks::kCount), 1U);
  EXPECT_FALSE(Survives(patcher, 10000));  // Long, for the reason below.
  patcher.RestoreCalls();
}

// Another thread may fill a call's count just as the list is cleared.
TEST(CallPatcherTest, ALongRunSwitchesOffACallThatTheListHasLost) {
  FakeExecutor();
  CallPatcher patcher(/*enabled=*/true);
  EXPECT_FALSE(Survives(patcher, 1000));
  patcher.RestoreCalls();
  EXPECT_TRUE(Survives(patcher, 100));
  hooks::idle_calls.listed.Clear();
  EXPECT_TRUE(Survives(patcher, 1000));
  EXPECT_FALSE(Survives(patcher, 10000));
  patcher.RestoreCalls();
}

}  // namespace
}  // namespace cerebro
