// Runs programs/fuzztest_suite.cc, which has FuzzTest's API.

#include "gmock/gmock.h"
#include "tests/engine/gtest/program_fixture.h"

namespace cerebro::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

std::string IncludeFlag() {
  return "-I" + SourcePath("engine/gtest/include/cerebro/fuzztest-api");
}

class FuzzTestApiTest : public ProgramFixture {
 protected:
  FuzzTestApiTest() {
    program_ = BuildFuzzTests(
        {.compiler = "clang++-19",
         .files = {ProgramPath("fuzztest_suite.cc")},
         .flags = {IncludeFlag(), "-g0", "-Wall", "-Wextra", "-Wpedantic",
                   "-Wshadow", "-Werror", "-lprotobuf", "-labsl_status",
                   "-labsl_strings", "-labsl_time"}});
    dir_.Write("words", "\"swordfish\"\n");
    dir_.Write("files/deeper/one", "swordfish");
  }
};

TEST_F(FuzzTestApiTest, EachDomainAndFixtureKeepsItsWord) {
  const Ended ended = Test("Own*", {"CEREBRO_FUZZ_RUNS=1000"});
  EXPECT_THAT(ended.out, HasSubstr("[  PASSED  ] 9 tests.")) << ended;
  EXPECT_FALSE(ended.Logged("WARNING")) << ended;
}

TEST_F(FuzzTestApiTest, BugsAreFoundAndPrinted) {
  EXPECT_THAT(
      Test("Finds*").out,
      AllOf(HasSubstr(" 7 FAILED TESTS"), HasSubstr("int argument1 = 31337;"),
            HasSubstr(".WithSeeds({{31337, \"ab\"}})"),
            HasSubstr("number: 4242")));
}

TEST_F(FuzzTestApiTest, APartOfANameAndFuzzTestsFlagsWillDo) {
  const Ended ended =
      Fuzz("Spread", {"--time_limit_per_input=9s", "--rss_limit_mb=900"});
  EXPECT_EQ(ended.status, 77) << ended;
  EXPECT_EQ(Findings("Finds.Spread").size(), 1u);
}

TEST_F(FuzzTestApiTest, AWrongFieldFailsAndAWrongSeedIsLeftOut) {
  const Ended ended = Test("Wrong.*", {"CEREBRO_FUZZ_RUNS=10"});
  EXPECT_THAT(ended.out,
              AllOf(HasSubstr("has no field or oneof 'name' of the type"),
                    HasSubstr("[  SKIPPED ] Wrong.Seed")));
  EXPECT_TRUE(ended.Logged("seed 1 of Wrong.Seed is outside")) << ended;
}

TEST(FuzzTestHeadersTest, WhatCannotWorkDoesNotCompileAndSaysSo) {
  const TempDir dir;
  const std::string source =
      dir.Write("test.cc", R"(#include "fuzztest/fuzztest.h"
auto grammar = fuzztest::InGrammar<int>();
struct Box : testing::Test {
  int Check() { return 0; }
};
CEREBRO_FUZZ_SEQUENCE(Box, Test) { CEREBRO_INVARIANT(Check); })");
  EXPECT_THAT(RunProcess({{"clang++-19", "-std=c++17", "-fsyntax-only",
                           "-DCEREBRO_FUZZTEST_NO_ABSEIL",
                           "-DCEREBRO_FUZZTEST_NO_PROTOBUF", IncludeFlag(),
                           "-I" + SourcePath("engine/gtest/include"), source}})
                  .log,
              AllOf(HasSubstr("leaves out InGrammar"),
                    HasSubstr("an invariant returns void"),
                    HasSubstr("2 errors generated")));
}

}  // namespace
}  // namespace cerebro::test
