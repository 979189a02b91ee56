// -detect in fuzz tests.

#include "gmock/gmock.h"
#include "tests/engine/gtest/program_fixture.h"

namespace cerebro::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

class DetectFuzzTest : public ProgramFixture {
 protected:
  DetectFuzzTest() {
    program_ = BuildFuzzTests({.compiler = "clang++-19",
                               .files = {ProgramPath("detect_tests.cc"),
                                         ProgramPath("detect_library.cc")}});
  }

  void ExpectSavedAndReplayed(const std::string& name, const std::string& kind,
                              const std::string& least,
                              const std::string& report) {
    EXPECT_EQ(Test(name).status, 0);
    EXPECT_THAT(Fuzz(name, {"-detect=all"}).out, HasSubstr(least));
    EXPECT_THAT(dir_.List("data/" + name + "/findings-v1"),
                ElementsAre(StartsWith(kind + "-")));
    const Ended replayed = Test(name);
    EXPECT_EQ(replayed.status, 1);
    EXPECT_THAT(replayed.out,
                testing::AllOf(HasSubstr(least), HasSubstr(report)));
  }
};

TEST_F(DetectFuzzTest, AFailedAllocationIsShrunkSavedAndReplayed) {
  ExpectSavedAndReplayed("Detect.Crashes", "alloc", "int size = 101;",
                         "made to fail is malloc");
}

TEST_F(DetectFuzzTest, SoIsAUseOfUnwrittenMemory) {
  ExpectSavedAndReplayed("Detect.ReadsUnwritten", "uninit", "int size = 50;",
                         "byte 0 of a block");
}

TEST_F(DetectFuzzTest, AnAssertionAfterAnHonestErrorIsNoFinding) {
  const Ended ended =
      Fuzz("Detect.ReportsFailure", {"-detect=alloc", "-runs=20000"});
  EXPECT_EQ(ended.status, 0) << ended;
  EXPECT_THAT(ended.log,
              HasSubstr("gives up on purpose when malloc fails in CopyOrNull"));
}

}  // namespace
}  // namespace cerebro::test
