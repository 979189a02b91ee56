// Changes whose lines are hard to place: each gets a true verdict, and none
// passes unfuzzed.

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "tests/support/campaign_fixture.h"

namespace cerebro::test {
namespace {

using ::testing::ContainsRegex;

std::string Stores(int count) {
  std::string lines;
  for (int i = 0; i < count; ++i)
    absl::StrAppend(&lines, "  sink = size + ", i, ";\n");
  return lines;
}

class PlacingTest : public CampaignTest {
 protected:
  // The change from `old` to `now` in fuzzer.c.
  void Change(const std::string& text, const std::string& old,
              const std::string& now) const {
    dir_.Write("old.c", absl::StrReplaceAll(text, {{now, old}}));
    Compile("fuzzer", text);
    Diff("old.c", "fuzzer.c");
  }

  Ended Fuzz(const std::string& seed = "x") const {
    dir_.Write("corpus/seed", seed);
    return Run(
        {"./fuzzer", "-diff=change.diff", "-seed=1", "-runs=1000", "corpus"});
  }
};

TEST_F(PlacingTest, AFunctionWithNoCounterIsInTheBinary) {
  Change(
      Harness("  if (size > 1 && data[0] == '2') Read();",
              "__attribute__((noinline)) void Read(void) {\n  abort();\n}\n"),
      "return;", "abort();");
  const Ended ended = Fuzz("2x");
  EXPECT_THAT(ended.log, HasSubstr("deadly signal"));
  EXPECT_THAT(ended.log, Not(HasSubstr("not in this binary (")));
}

TEST_F(PlacingTest, ALineWithNoInstructionRunsWithItsBlock) {
  Change(Harness("  size_t key[2], value[2];\n"
                 "  if (Find(data, size, key, value)) sink = key[1] - key[0] + "
                 "value[0] * value[1];",
                 R"(extern volatile int sink;
static int Find(const char* data, size_t size, size_t* key, size_t* value) {
  size_t end = 0;
  while (end < size && data[end] != ';') end++;
  if (end == size) return 0;
  if (end > 3) {
    sink = 1;
  }
  key[0] = 0;
  key[1] = end;
  value[0] = end;
  value[1] = size;
  return 1;
}
)"),
         "value[1] = 0;", "value[1] = size;");
  EXPECT_THAT(Fuzz("ab;").log, ContainsRegex("fuzzer.c:12 +ran"));
}

TEST_F(PlacingTest, ASpaceMayStandBeforeTheDate) {
  Change(Harness("  sink = size;"), "sink = 0;", "sink = size;");
  dir_.Write("change.diff",
             absl::StrReplaceAll(dir_.Read("change.diff"), {{"\t", " "}}));
  EXPECT_THAT(Fuzz().log, ContainsRegex("fuzzer.c:2 +ran"));
}

TEST_F(PlacingTest, TheHunkOfASymbolicLinkIsNoSource) {
  dir_.Write("two.h", "int Port(int x) {\n  return x + 2;\n}\n");
  Run({"ln", "-s", "two.h", "port.h"});
  Compile("fuzzer", Harness("  sink = Port(size);", "#include \"port.h\"\n"));
  dir_.Write("change.diff",
             "diff --git a/port.h b/port.h\nindex 1111111..2222222 120000\n"
             "--- a/port.h\n+++ b/port.h\n@@ -1 +1 @@\n-one.h\n\\ No newline\n"
             "+two.h\n\\ No newline\n");
  const Ended ended = Fuzz();
  EXPECT_EQ(ended.status, 0) << ended;
  EXPECT_THAT(ended.log, HasSubstr("Done 1000 runs"));
}

TEST_F(PlacingTest, AChecksumInCompressedLinesVouchesForATouchedSource) {
  Compile("fuzzer", Harness(Stores(200)), {"-gdwarf-5", "-gz"});
  Diff("/dev/null", "fuzzer.c");
  Run({"touch", "-d", "+1 minute", "fuzzer.c"});
  EXPECT_THAT(Fuzz().log, Not(HasSubstr("has changed since")));
  dir_.Write("fuzzer.c", dir_.Read("fuzzer.c") + "\n");
  Run({"touch", "-d", "+1 minute", "fuzzer.c"});
  EXPECT_THAT(Fuzz().log, HasSubstr("has changed since"));
}

TEST_F(PlacingTest, ZstdSectionsAreReadOrNamed) {
  Compile("fuzzer", Harness(Stores(200)));
  if (Run({"objcopy", "--compress-debug-sections=zstd", "fuzzer"}).status != 0)
    GTEST_SKIP() << "objcopy has no zstd";
  Diff("/dev/null", "fuzzer.c");
  EXPECT_THAT(Fuzz().log,
              ContainsRegex("compressed with zstd|fuzzer.c:1-201 +ran"));
}

TEST_F(PlacingTest, ADiscardedFunctionHasNotRun) {
  dir_.Write("library.c",
             "static volatile int sink;\nint Used(int x) { return sink = x; }\n"
             "__attribute__((visibility(\"hidden\"))) void Dead(int size) {\n" +
                 Stores(1500) + "}\n");
  ASSERT_EQ(Run({"clang", "-g", "-O1", "-fsanitize=fuzzer-no-link", "-fPIC",
                 "-ffunction-sections", "-shared", "-fuse-ld=lld",
                 "-Wl,--gc-sections", "library.c", "-o", "library.so"})
                .status,
            0);
  Compile("fuzzer", Harness("  Used(size);", "int Used(int);\n"),
          {"./library.so", "-rdynamic"});
  Diff("/dev/null", "library.c");
  EXPECT_THAT(Fuzz().log, HasSubstr("Changed lines: 2 ran"));
}

TEST_F(PlacingTest, PackedRelocationsKeepPointersInReach) {
  Compile("fuzzer",
          Harness("  if (never == 5) handlers[size & 1](3);",
                  "extern volatile int sink; volatile int never;\n"
                  "void Handler(int x) {\n  sink = x + 9;\n}\n"
                  "void (*handlers[2])(int) = {Handler, Handler};\n"),
          {"-Wl,-z,pack-relative-relocs"});
  EXPECT_THAT(Run({"./fuzzer", "-focus=fuzzer.c:3", "-runs=100"}).log,
              ContainsRegex("fuzzer.c:3 +blocked"));
}

}  // namespace
}  // namespace cerebro::test
