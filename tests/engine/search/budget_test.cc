// A stage keeps to its share where it costs much and finds nothing.

#include <string>

#include "gtest/gtest.h"
#include "tests/support/build.h"
#include "tests/support/process.h"
#include "tests/support/temp_dir.h"

namespace cerebro::test {
namespace {

// Loads from a table many times in each run, and prints how many runs had
// breakpoints.
constexpr char kManyLoads[] = R"(
  #include <signal.h>
  #include <stdint.h>
  #include <stdio.h>
  #define ROW(n) n, n + 1, n + 2, n + 3, n + 4, n + 5, n + 6, n + 7
  static const uint8_t kClass[256] = {ROW(1), ROW(9), ROW(17), ROW(25), ROW(33), ROW(41)};
  static volatile int sink;
  static long trapped;
  __attribute__((destructor, no_sanitize("coverage"))) static void Report(void) {
    printf("%ld", trapped);
  }
  __attribute__((noinline, no_sanitize("coverage"))) static void Count(void) {
    static void* usual;
    struct sigaction action;
    sigaction(SIGTRAP, NULL, &action);
    if (usual == NULL) usual = action.sa_sigaction;
    trapped += action.sa_sigaction != usual;
  }
  int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    Count();
    for (volatile size_t i = 0; i < 48 && size > 0; ++i) sink += kClass[data[i % size]];
    return 0;
  })";

TEST(BudgetTest, AWalkOfATableStopsWhenItsShareIsSpent) {
  const TempDir dir;
  const Ended ended =
      RunProcess({{Build({.text = kManyLoads}), "-seed=1", "-runs=30000"},
                  {},
                  dir.path()});
  ASSERT_EQ(ended.status, 0) << ended;
  EXPECT_GT(std::stoi(ended.out), 0);
  EXPECT_LT(std::stoi(ended.out), 300);
}

}  // namespace
}  // namespace cerebro::test
