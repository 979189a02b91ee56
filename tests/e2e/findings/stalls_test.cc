// No part of the search takes the run for itself, and each says what it took.

#include <csignal>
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

// Each worker says how many of its first inputs have had a new and right sum.
// That is too soon to have learned of it.
TEST_F(StallsTest, AWorkerThatReplacesACrashedOneRepairsChecksumsAtOnce) {
  const std::string program = Program(R"(
    NOINLINE __attribute__((no_sanitize("coverage"))) uint32_t Hash(const uint8_t* data, size_t size) {
      uint32_t hash = 0;
      while (size-- > 0) hash = (hash + *data++) * 0x9E3779B1 >> 1;
      return hash;
    }
    int runs, repaired;
    NOINLINE __attribute__((no_sanitize("coverage"))) void Count(uint32_t right_sum) {
      static uint32_t last;
      repaired += right_sum != 0 && last != 0 && right_sum != last;
      if (right_sum != 0) last = right_sum;
      if (++runs == 16) dprintf(1, "repaired %d\n", repaired);
      if (runs == 5000) abort();
    })",
                                      R"(
    uint32_t sum = 0;
    if (size < 12) return Count(0), 0;
    memcpy(&sum, data, 4);
    if (sum != Hash(data + 4, size - 4)) return Count(0), 0;
    for (size_t i = 4; i < 8; ++i) sink = data[i] == 'z' ? sink + 1 : 0;
    Count(sum);)");
  const std::string text = "some text behind a checksum";
  uint32_t hash = 0;
  for (const char c : text) hash = (hash + c) * 0x9E3779B1 >> 1;
  Fill("seeds", {std::string(reinterpret_cast<char*>(&hash), 4) + text});
  const auto repairing_workers = [&](const std::string& without) {
    MakeDir("new" + without);
    return Matches(Run(program,
                       {"-keep_going=1", "-replay_findings=0", "-runs=100000",
                        "new" + without, "seeds"},
                       {"CEREBRO_WITHOUT=solve,climb," + without})
                       .out,
                   "^repaired ([1-9])")
        .size();
  };
  EXPECT_GE(repairing_workers(""), 12U);
  EXPECT_LE(repairing_workers("checksums"), 2U);
}

TEST_F(StallsTest, AfterOneHangOthersAreNotWaitedForAndAreNoFindings) {
  const std::string program = Program("", R"(
    if (size > 1 && data[0] > 0x80) {
      dprintf(2, "hanging\n");
      for (;;) sink = 1;
    })");
  Process process(Fuzzer(program, {"-keep_going=1", "-timeout=1"}));
  EXPECT_TRUE(process.WaitUntil(
      [&] { return Matches(process.LogSoFar(), "^(hanging)").size() >= 12; }));
  process.Signal(SIGUSR1);
  const Ended ended = process.Wait();
  EXPECT_EQ(FindingCount(ended), 1) << ended;
  EXPECT_LE(LastNumber(ended.log, "^ +1\\. +timeout +([0-9]+)"), 4) << ended;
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
  EXPECT_GT(LastNumber(ended.log, "^stage::havoc .* runs: ([0-9]+)"), 0);
  EXPECT_EQ(sum(ended.log, "^stage::.* finds: ([0-9]+)"),
            Matches(ended.log, "\tNEW ").size());
  EXPECT_EQ(sum(Read("run/stages.jsonl"), "\"runs\":([0-9]+)"), 300);
}

}  // namespace
}  // namespace cerebro::test
