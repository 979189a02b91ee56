// Most mutants are spared the page faults of large blocks. Nothing else is.

#include <algorithm>
#include <string>

#include "tests/e2e/findings/fixture.h"

namespace cerebro::test {
namespace {

using HeapTest = FindingsTest;

std::string LargeBlocks() {
  return Build({.files = {Harness("large_blocks.c")}});
}

double FaultingPart(const Ended& run) {
  EXPECT_TRUE(Ends(run, 0));
  return static_cast<double>(std::count(run.out.begin(), run.out.end(), 'F')) /
         run.out.size();
}

TEST_F(HeapTest, AFixedShareOfTheMutantsRunsPlainly) {
  const double part = FaultingPart(Run(LargeBlocks(), {"-runs=20000"}));
  EXPECT_GT(part, 0.005);
  EXPECT_LT(part, 0.02);
}

TEST_F(HeapTest, FilesAndSeedsRunPlainly) {
  Fill("corpus", Words(20, "a"));
  EXPECT_EQ(FaultingPart(Run(LargeBlocks(), {"-runs=0", "corpus"})), 1);
  EXPECT_EQ(FaultingPart(Run(LargeBlocks(), {"-runs=20", "corpus/1000"})), 1);
}

TEST_F(HeapTest, TheUsersSettingsHold) {
  EXPECT_EQ(FaultingPart(Run(LargeBlocks(), {"-runs=200"},
                             {"MALLOC_MMAP_THRESHOLD_=65536"})),
            1);
}

constexpr char kReadFreed[] = R"(
  __attribute__((no_sanitize("coverage"), noinline)) void ReadFreed(bool reads) {
    if (!reads) return;
    block = (char*)malloc(1 << 20);
    free(block);
    sink = ((volatile char*)block)[500000];
  })";

TEST_F(HeapTest, AFindThatReadsAFreedBlockFailsBeforeItIsKept) {
  const Ended run = Run(
      Program(kReadFreed, "if (size == 1 && data[0] == 'B') ReadFreed(true);"),
      {"-runs=5000", "corpus"});
  EXPECT_TRUE(Ends(run, kSanitizerExit, {"SEGV"}));
  EXPECT_TRUE(Saved(run, "crash", "B"));
  EXPECT_THAT(Contents("corpus"), Not(testing::Contains("B")));
}

TEST_F(HeapTest, AMutantThatReadsAFreedBlockFailsWithNoNewCoverage) {
  const Ended run =
      Run(Program(kReadFreed, "static int runs; ReadFreed(++runs > 1000);"),
          {"-runs=10000"});
  EXPECT_TRUE(Ends(run, kSanitizerExit, {"SEGV"}));
}

}  // namespace
}  // namespace cerebro::test
