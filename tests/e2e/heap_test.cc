// The engine spares a target the page faults of its large blocks.

#include <sys/mman.h>

#include <string>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/support/build.h"
#include "tests/support/process.h"
#include "tests/support/temp_dir.h"

namespace cerebro::test {
namespace {

using ::testing::HasSubstr;

constexpr int kPagesPerRun = 512;

Ended Fuzz(const std::string& sanitizers,
           std::vector<std::string> environment = {}) {
  const std::string fuzzer =
      Build({.files = {SourcePath("tests/e2e/harnesses/large_blocks.c")},
             .flags = {"-fsanitize=fuzzer-no-link" + sanitizers}});
  const TempDir dir;
  return RunProcess(
      {{fuzzer, "-seed=1", "-runs=30"}, std::move(environment), dir.path()});
}

int PageFaults(const Ended& run) {
  const std::string label = "page faults: ";
  EXPECT_THAT(run.log, HasSubstr("Done 30 runs"));
  return std::stoi(run.log.substr(run.log.find(label) + label.size()));
}

TEST(HeapTest, GlibcKeepsFreedBlocksUnlessTheUserSaysOtherwise) {
  EXPECT_LT(PageFaults(Fuzz("")), kPagesPerRun / 8);
  EXPECT_GT(PageFaults(Fuzz("", {"MALLOC_MMAP_THRESHOLD_=65536"})),
            kPagesPerRun / 2);
}

// Without the pool each page faults twice, once when it is read.
TEST(HeapTest, AsansLargeBlocksGetUsedPagesThatAreZeroed) {
  constexpr size_t kSize = 1 << 16;
  void* pages =
      mmap(nullptr, kSize, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mremap(pages, kSize, kSize, MREMAP_MAYMOVE | MREMAP_DONTUNMAP, nullptr) ==
      MAP_FAILED)
    GTEST_SKIP() << "this kernel cannot move pages out of a mapping";
  EXPECT_LT(PageFaults(Fuzz(",address")), kPagesPerRun);
}

TEST(HeapTest, AsanStillFindsEachBugInALargeBlock) {
  for (const std::string bug :
       {"heap-use-after-free", "double-free", "heap-buffer-overflow"}) {
    const Ended run = Fuzz(",address", {"BUG=" + bug});
    EXPECT_THAT(run.log, HasSubstr("SUMMARY: AddressSanitizer: " + bug));
    EXPECT_THAT(run.log, HasSubstr("allocated by thread T0 here"));
  }
}

}  // namespace
}  // namespace cerebro::test
