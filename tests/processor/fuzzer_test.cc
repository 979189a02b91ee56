// Linked fuzzers use what the engine knows of the processor.

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/support/build.h"
#include "tests/support/process.h"
#include "tests/support/temp_dir.h"

namespace cerebro::test {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

Ended Fuzz(const std::string& fuzzer, std::vector<std::string> flags) {
  const TempDir dir;
  flags.insert(flags.begin(), {fuzzer, "-seed=1"});
  return RunProcess({flags, {}, dir.path()});
}

// Goes between the engine and the harness, and says when its code has changed.
constexpr char kWitness[] = R"(
  #include <stdio.h>
  int __real_LLVMFuzzerTestOneInput(const char* data, size_t size);
  __attribute__((no_sanitize("coverage", "address")))
  int __wrap_LLVMFuzzerTestOneInput(const char* data, size_t size) {
    static unsigned first, has_said;
    unsigned sum = 1;
    for (int i = 0; i < 256; ++i)
      sum = sum * 31 + ((const unsigned*)__real_LLVMFuzzerTestOneInput)[i];
    if (first == 0) first = sum;
    if (sum != first && !has_said++) fputs("the code has changed\n", stderr);
    return __real_LLVMFuzzerTestOneInput(data, size);
  })";

std::string Demo(const std::string& sanitizers = "") {
  return Build(
      {.files = {SourcePath("harness-examples/planted-bug/archive_parser.c")},
       .text = kWitness,
       .flags = {"-fsanitize=fuzzer-no-link" + sanitizers,
                 "-Wl,--wrap=LLVMFuzzerTestOneInput"}});
}

TEST(FuzzerTest, FindsTheDemosBugWithHooksPatched) {
  const Ended run =
      Fuzz(Demo(",address"), {"-runs=1000000", "-detect_leaks=0"});
  EXPECT_THAT(run.log, ContainsRegex("heap-buffer-overflow.* in Rename "));
  EXPECT_THAT(run.log, HasSubstr("Test unit written"));
  EXPECT_THAT(run.log, HasSubstr("the code has changed"));
  EXPECT_THAT(run.log, HasSubstr("from the machine code"));
  EXPECT_THAT(run.log, Not(HasSubstr("hook calls is off")));
}

TEST(FuzzerTest, SeesAUseAfterFreeOnTheFastHeap) {
  const std::string witness = SourcePath("tests/e2e/fast_heap/witness.h");
  const std::string fuzzer =
      Build({.compiler = "clang++",
             .text = "#include \"" + witness + R"("
    #include <stdio.h>
    #include <string.h>
    extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
      char* volatile block = new char[size + 1];
      memcpy(block, data, size);
      const bool is_fast = IsOnFastHeap(block);
      delete[] block;
      if (size < 3) return 0;
      fputs(is_fast ? "it is fast\n" : "", stderr);
      return block[0];
    })",
             .flags = {"-fsanitize=fuzzer-no-link,address"},
             .headers = {witness}});
  const Ended run = Fuzz(fuzzer, {"-runs=10000", "-detect_leaks=0"});
  EXPECT_THAT(run.log, HasSubstr("it is fast"));
  EXPECT_THAT(run.log,
              ContainsRegex("heap-use-after-free.*freed by.*operator delete"));
  EXPECT_THAT(run.log, Not(HasSubstr("OnTheFastHeap")));
}

TEST(FuzzerTest, PatchesHookCallsByDefault) {
  const Ended run = Fuzz(Demo(), {"-runs=3000"});
  EXPECT_THAT(run.log, HasSubstr("the code has changed"));
  EXPECT_THAT(run.log, HasSubstr("DONE"));
}

TEST(FuzzerTest, SaysWhyItLeavesTheCodeAlone) {
  for (const std::string flag : {"-patch_hooks=0", "-use_value_profile=1"}) {
    const Ended run = Fuzz(Demo(), {"-runs=3000", flag});
    EXPECT_THAT(run.log, HasSubstr("INFO: patching out hook calls is off: " +
                                   flag.substr(0, flag.find('='))));
    EXPECT_THAT(run.log, HasSubstr("INITED"));
    EXPECT_THAT(run.log, Not(HasSubstr("the code has changed")));
  }
}

TEST(FuzzerTest, AStackStartsAtTheFaultAndEndsAtTheHarness) {
  const std::string fuzzer = Build({.text = R"(#include <stddef.h>
    __attribute__((noinline)) void Fault(volatile int* at, int value) {
      value *= 3;
      *at = value;
    }
    int LLVMFuzzerTestOneInput(const char* data, size_t size) {
      if (size > 0) Fault(NULL, data[0]);
      return 0;
    })"});
  const Ended run = Fuzz(fuzzer, {"-runs=100"});
  EXPECT_THAT(run.log, ContainsRegex("#0 0x[0-9a-f]+ in Fault [^\n]*.c:4:"));
  EXPECT_THAT(run.log, ContainsRegex("#1 [^\n]* in LLVMFuzzerTestOneInput "
                                     "[^\n]*.c:7:[^\n]*\n +#2 [^\n]* in "
                                     "fuzzer::CallUserCode[^\n]*\n\n"));
}

}  // namespace
}  // namespace cerebro::test
