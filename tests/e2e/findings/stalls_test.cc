// No part of the search takes the run for itself, and each says what it took.

#include <string>

#include "absl/strings/str_cat.h"
#include "tests/e2e/findings/fixture.h"

namespace cerebro::test {
namespace {

using StallsTest = FindingsTest;

TEST_F(StallsTest, RepeatsGrowUpToMaxLenFromAShortSeed) {
  const std::string program = Program("volatile uint16_t none = 0xFFFF;", R"(
    int count = 0;
    for (size_t i = 0; i + 2 <= size && data[i] == 1 && data[i + 1] == 'A'; i += 2)
      ++count;
    if (count == none) abort();)");
  Fill("corpus", {"\1A\1A\1A"});
  EXPECT_TRUE(Ends(Run(program, {"-max_len=200000", "-runs=1000000", "corpus"}),
                   kCrashExit));
}

TEST_F(StallsTest, TheBytesWrittenForAFindingDoNotGrowWithTheirNumber) {
  std::string functions, calls;
  Words inputs;
  for (int i = 0; i < 32; ++i) {
    absl::StrAppend(&functions, "NOINLINE void Bug", i, "() { sink = ", i,
                    "; __builtin_trap(); }\n");
    absl::StrAppend(&calls, "if (size > 9 && data[0] == ", i, ") Bug", i,
                    "();");
    inputs.emplace_back(400000, static_cast<char>(i));
  }
  const std::string program = Program(functions, calls);
  const auto written = [&](size_t count) {
    const std::string name = absl::StrCat("of", count);
    Fill(name, {inputs.begin(), inputs.begin() + count});
    MakeDir(name + "-found");
    const Ended ended =
        RunInShell(R"("$@"; cat /proc/$$/io >&2)", program,
                   {"-keep_going=1", "-runs=0", "-run_dir=" + name + "-run",
                    "-artifact_prefix=" + name + "-found/", name});
    EXPECT_EQ(FindingCount(ended), count);
    EXPECT_THAT(Lines(Read(name + "-run/findings.jsonl")), SizeIs(count));
    return LastNumber(ended.log, "^wchar: ([0-9]+)");
  };
  EXPECT_LT(written(32), 8 * written(8));
}

TEST_F(StallsTest, TheStagesAccountForEveryRunAndFind) {
  const Ended ended = Run(
      Program("",
              "for (size_t i = 0; i < size; ++i) if (data[i] < 9) sink = i;"),
      {"-runs=300", "-use_cmp=0", "-run_dir=run", "-print_final_stats=1",
       "corpus"});
  const auto sum = [](const std::string& text, const std::string& pattern) {
    int64_t total = 0;
    for (const std::string& it : Matches(text, pattern))
      total += std::stoll(it);
    return total;
  };
  EXPECT_EQ(sum(ended.log, "^stage::.* runs: ([0-9]+)"), 300) << ended;
  EXPECT_GT(LastNumber(ended.log, "^stage::havoc .* runs: ([0-9]+)"), 100);
  EXPECT_EQ(sum(ended.log, "^stage::.* finds: ([0-9]+)"),
            Matches(ended.log, "\tNEW ").size());
  EXPECT_EQ(sum(Read("run/stages.jsonl"), "\"runs\":([0-9]+)"), 300);
}

}  // namespace
}  // namespace cerebro::test
