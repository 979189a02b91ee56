#include "engine/exec/call_patcher.h"

#include <atomic>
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
  EXPECT_FALSE(Survives(patcher, 100));
  patcher.RestoreCalls();
  EXPECT_TRUE(Survives(patcher, 3));
  EXPECT_FALSE(Survives(patcher, 100));
  patcher.RestoreCalls();
}

TEST(CallPatcherTest, LeavesACallThatIsStillOfUse) {
  FakeExecutor();
  CallPatcher patcher(/*enabled=*/true);
  EXPECT_TRUE(Survives(patcher, 100, hooks::kBestDistance));
  EXPECT_TRUE(Survives(patcher, 100, hooks::kCount | hooks::kRecord));
  // Streaks are of compares between variables.
  EXPECT_FALSE(Survives(patcher, 100, hooks::kBestStreak));
  patcher.RestoreCalls();
}

TEST(CallPatcherTest, DoesNothingUnlessEnabled) {
  FakeExecutor();
  CallPatcher patcher(/*enabled=*/false);
  EXPECT_TRUE(Survives(patcher, 100));
}

TEST(CallPatcherTest, PatchesWhileAnotherThreadRunsTheCall) {
  FakeExecutor();
  CallPatcher patcher(/*enabled=*/true);
  std::atomic<bool> is_done = false;
  std::thread other([&] {
    while (!is_done) CallOneHook(0);
  });
  for (int round = 0; round < 200; ++round) {
    patcher.RestoreCalls();
    Survives(patcher, 100);
  }
  is_done = true;
  other.join();
  EXPECT_FALSE(Survives(patcher, 100));
  patcher.RestoreCalls();
}

}  // namespace
}  // namespace cerebro
