// -base_fuzzer in fuzz tests.

#include "gmock/gmock.h"
#include "tests/engine/gtest/program_fixture.h"

namespace cerebro::test {
namespace {

using BaselineFuzzTest = ProgramFixture;

TEST_F(BaselineFuzzTest, ADifferenceIsShownWithItsValues) {
  const auto build = [](const char* flag) {
    return BuildFuzzTests({.compiler = "clang++-19",
                           .files = {ProgramPath("observed_tests.cc")},
                           .flags = {flag}});
  };
  program_ = build("-DROUNDING=1");
  const Ended ended =
      Fuzz("Observed.Half",
           {"-base_fuzzer=" + build("-DROUNDING=0"), "-runs=20000"});
  EXPECT_EQ(ended.status, 0) << ended;
  EXPECT_THAT(ended.log,
              testing::ContainsRegex("short number = .*half .* \\| half "));
}

}  // namespace
}  // namespace cerebro::test
