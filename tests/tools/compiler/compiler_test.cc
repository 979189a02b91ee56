#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/support/process.h"
#include "tests/support/temp_dir.h"
#include "tools/compiler/command.h"

namespace cerebro::test {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

std::string Rewritten(const std::string& line) {
  return absl::StrJoin(compiler::Rewrite(absl::StrSplit(line, ' '),
                                         {true, "ENGINE", "BORDERS", "STUB"}),
                       " ");
}

TEST(CompilerCommandTest, OnlyTheLinkOfAFuzzerGetsTheEngine) {
  const std::string link = Rewritten("-fsanitize=address,fuzzer,undefined a.o");
  EXPECT_THAT(link, StartsWith("-fsanitize=address,undefined a.o"));
  EXPECT_THAT(link, HasSubstr("ENGINE"));
  EXPECT_THAT(Rewritten("-fsanitize=fuzzer-no-link a.o"), HasSubstr("STUB"));
  for (const std::string rest : {"-c a.c", "-E -", "-shared a.o", "-r a.o",
                                 "a.h -o a.gch", "-x c-header a", "-MM a.c"}) {
    const std::string line = Rewritten("-fsanitize=fuzzer " + rest);
    EXPECT_THAT(line, HasSubstr("-fsanitize=fuzzer-no-link"));
    EXPECT_THAT(line, Not(HasSubstr("ENGINE")));
  }
}

TEST(CompilerCommandTest, OnlyTheSourceOfAProgramGetsTheMacrosOfAfl) {
  for (const char* line : {"-c a.c", "a.cpp", "-E -x c -"})
    EXPECT_THAT(Rewritten(line), HasSubstr("-D__AFL_LOOP"));
  for (const char* line : {"-fsanitize=fuzzer a.c",
                           "-fsanitize=fuzzer-no-link -c a.c", "-c a.s", "a.o"})
    EXPECT_THAT(Rewritten(line), Not(HasSubstr("__AFL")));
}

TEST(CompilerCommandTest, QuestionsAndOptOutsPassUnchanged) {
  EXPECT_EQ(Rewritten("-v"), "-v");
  EXPECT_EQ(Rewritten("-target arm --version"), "-target arm --version");
  EXPECT_EQ(Rewritten("-fsanitize=fuzzer -fno-sanitize=fuzzer -c a.c"),
            "-c a.c");
}

TEST(CompilerCommandTest, ASharedLibraryMayLeaveTheHooksUndefined) {
  EXPECT_THAT(Rewritten("-shared -Wl,-z,defs,-z,now -z defs a.o -Wl,-z "
                        "-Wl,defs -Wl,--no-undefined"),
              StartsWith("-shared -Wl,-z,now a.o --start"));
}

TEST(CompilerCommandTest, AResponseFileIsExpandedOnlyIfItMustChange) {
  const TempDir dir;
  const std::string plain = "@" + dir.Write("plain", "-c 'a b.c'");
  EXPECT_THAT(Rewritten(plain), HasSubstr(plain + " --start"));
  const std::string line =
      Rewritten("@" + dir.Write("link", "a\\ b.o\n\"-fsanitize=fuzzer\""));
  EXPECT_THAT(line, StartsWith("a b.o --start"));
  EXPECT_THAT(line, HasSubstr("ENGINE"));
}

TEST(CompilerTest, AMissingCompilerIsNamed) {
  const Ended ended = RunProcess({{CEREBRO_CC, "a.c"}, {"CEREBRO_CC=no-cc"}});
  EXPECT_EQ(ended.status, 127);
  EXPECT_TRUE(ended.Logged("'no-cc' is not a compiler to run; set CEREBRO_CC"));
}

TEST(CompilerTest, TheHarnessMayBeInAnArchive) {
  const TempDir dir;
  dir.Write("harness.c",
            "int LLVMFuzzerTestOneInput(const char* data, long size) { return "
            "size > 1 && *data; }");
  Ended ended;
  for (const std::vector<std::string>& words :
       std::vector<std::vector<std::string>>{
           {CEREBRO_CC, "-c", "harness.c"},
           {"ar", "rc", "libharness.a", "harness.o"},
           {CEREBRO_CC, "-fsanitize=fuzzer", "libharness.a", "-o", "fuzzer"},
           {"./fuzzer", "-runs=100"}}) {
    ended = RunProcess({words, {}, dir.path()});
    ASSERT_EQ(ended.status, 0) << ended;
  }
  EXPECT_TRUE(ended.Logged("Running with Cerebro")) << ended;
}

TEST(CompilerTest, ASecondMainFailsTheLinkOfAFuzzer) {
  const TempDir dir;
  dir.Write(
      "harness.c",
      "int LLVMFuzzerTestOneInput(const char* data, long size) { return 0; }\n"
      "int main(void) { return 0; }");
  const Ended ended = RunProcess(
      {{CEREBRO_CC, "-fsanitize=fuzzer", "harness.c"}, {}, dir.path()});
  EXPECT_NE(ended.status, 0);
  EXPECT_TRUE(ended.Logged("multiple definition of `main'")) << ended;
}

class CompilerBuildTest : public testing::TestWithParam<std::string> {};

TEST_P(CompilerBuildTest, ASharedLibraryServesAToolAndAFuzzer) {
  const TempDir dir;
  dir.Write("check.c", R"(
      #include <stdlib.h>
      #include <string.h>
      void Check(const char* text, size_t size) {
        if (size >= 12 && memcmp(text, "open sesame!", 12) == 0) abort();
      })");
  dir.Write("tool.c", R"(
      void Check(const char*, unsigned long);
      int main(void) { Check("", 0); return 5; })");
  dir.Write("harness.c", R"(
      void Check(const char*, unsigned long);
      int LLVMFuzzerTestOneInput(const char* data, unsigned long size) {
        Check(data, size);
        return 0;
      })");
  const auto run = [&](const std::string& program, const std::string& line) {
    std::vector<std::string> words = absl::StrSplit(line, ' ');
    words.insert(words.begin(), program);
    return RunProcess(
        {words, {"CEREBRO_CC=" + GetParam(), "LD_LIBRARY_PATH=."}, dir.path()});
  };
  for (const char* line :
       {"-O2 -Werror -shared -fPIC -Wl,-z,defs check.c -o libcheck.so",
        "-Werror -x c tool.c -L. -lcheck -o tool",
        "-Werror -fsanitize=fuzzer harness.c -L. -lcheck -o fuzzer"}) {
    const Ended built = run(CEREBRO_CC, line);
    ASSERT_EQ(built.status, 0) << line << built;
  }
  EXPECT_EQ(run(dir.Path("tool"), "").status, 5);
  const Ended fuzzed = run(dir.Path("fuzzer"), "-seed=1 -runs=200000");
  EXPECT_EQ(fuzzed.status, 77);
  EXPECT_TRUE(fuzzed.Logged("Program model")) << fuzzed;  // Not libFuzzer.
  EXPECT_TRUE(fuzzed.Logged("open sesame!")) << fuzzed;
}

INSTANTIATE_TEST_SUITE_P(With, CompilerBuildTest,
                         testing::Values("clang", "gcc"));

}  // namespace
}  // namespace cerebro::test
