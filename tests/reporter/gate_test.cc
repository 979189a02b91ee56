// What a CI service and a pull request's author get from the report.

#include <filesystem>

#include "tests/support/campaign_fixture.h"

namespace cerebro::test {
namespace {

using GateTest = CampaignTest;

TEST_F(GateTest, TheHarnessIsNotBlamedForAValueThatTheInputSets) {
  Compile(
      "fuzzer",
      Harness(
          "  struct Archive archive;\n  if (size) Open(&archive, data, size);",
          R"(extern volatile int sink;
struct Archive { unsigned entries; };
void Append(struct Archive* archive) {
  archive->entries++;
}
__attribute__((noinline))
void Open(struct Archive* archive, const char* data, size_t size) {
  archive->entries = (unsigned char)data[0];
  if (size < 5000ul * archive->entries) return;
  if (archive->entries) {
    sink = data[1];
    sink = data[2];
    sink = data[3];
  }
}
)"));
  Run({"./fuzzer", "-run_dir=run", "-runs=50000", "-seed=1", "-max_len=100"});
  const Ended report = Run({REPORTER_PATH, "run"});
  EXPECT_THAT(report.out, HasSubstr("if (archive->entries)"));
  EXPECT_THAT(report.out, Not(HasSubstr("The harness has to change")));
}

TEST_F(GateTest, EverySarifResultHasALocationAndAState) {
  Compile(
      "fuzzer",
      Harness(
          R"(  for (int i = 0; size == 1 && data[0] == 'm' && i < 400; ++i) {
    volatile char* volatile block = malloc(1 << 20);
    for (int at = 0; at < 1 << 20; at += 4096) block[at] = 1;
  }
  if (sink == 5)
    sink = 1;)"));
  Diff("/dev/null", "fuzzer.c");
  dir_.Write("corpus/a", "a");
  dir_.Write("corpus/m", "m");
  Run({"./fuzzer", "corpus", "-run_dir=run", "-rss_limit_mb=200",
       "-diff=change.diff", "-keep_going=1", "-runs=0"});
  ASSERT_THAT(Records<FindingRecord>(), SizeIs(1));
  Run({REPORTER_PATH, "run", "--sarif", "out.sarif"});
  const std::string sarif = dir_.Read("out.sarif");
  const size_t results = Occurrences(sarif, "\"ruleId\"");
  EXPECT_GT(results, 1U) << sarif;
  EXPECT_EQ(Occurrences(sarif, "\"locations\""), results);
  EXPECT_EQ(Occurrences(sarif, "\"baselineState\""), results);
  for (const char* name : {"\"$schema\"", "\"fullDescription\"", "\"help\""})
    EXPECT_THAT(sarif, HasSubstr(name));
}

TEST_F(GateTest, TheTracefileNamesAGeneratorsSourceWhereItIs) {
  dir_.Write("src/grammar.y", "%%\nrule: A\n  if (size) sink = 1;\n");
  Compile("parser", Harness("#line 3 \"src/grammar.y\"\n  if (size) sink = 1;"),
          {"-fdebug-compilation-dir=" + dir_.MakeDir("build")});
  Run({"./parser", "-run_dir=run", "-runs=100"});
  Run({REPORTER_PATH, "run", "--lcov", "out.lcov"});
  EXPECT_THAT(dir_.Read("out.lcov"),
              HasSubstr("SF:" + dir_.Path("src/grammar.y")));
}

TEST_F(GateTest, ARepeatedCrashHasTheReportOfOneProcess) {
  Compile("fuzzer",
          Harness("  if (size > 0 && data[0] == 'A') sink = data[size];"),
          {"-fsanitize=address"});
  dir_.Write("corpus/long", std::string(100, 'A'));
  Run({"./fuzzer", "corpus", "-run_dir=run", "-keep_going=1", "-seed=1",
       "-runs=300"});
  const auto findings = Records<FindingRecord>();
  ASSERT_THAT(findings, SizeIs(1));
  EXPECT_LT(findings[0].input_base64.size(), 100U);
  const std::string& report = findings[0].report;
  const size_t end = report.find("==ERROR");
  ASSERT_NE(end, std::string::npos);
  const size_t begin = report.rfind('=', end - 1);
  EXPECT_THAT(report,
              HasSubstr(report.substr(begin, end - begin) + "==ABORTING"));
}

TEST_F(GateTest, AHugeRecordFileIsNamed) {
  Run({PacketParser(), "-run_dir=run", "-runs=10"});
  std::filesystem::resize_file(dir_.Write("run/findings.jsonl", ""),
                               size_t{3} << 30);
  const Ended report =
      Run({"prlimit", "--as=1000000000", REPORTER_PATH, "run"});
  EXPECT_THAT(report.status, ::testing::AnyOf(0, 1, 2));
  EXPECT_THAT(report.log, HasSubstr("findings.jsonl"));
}

}  // namespace
}  // namespace cerebro::test
