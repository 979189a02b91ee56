// -base_fuzzer, in whole fuzzers.

#include "absl/strings/str_replace.h"
#include "tests/support/campaign_fixture.h"

namespace cerebro::test {
namespace {

constexpr char kIncludes[] =
    "#include <stdio.h>\n#include <unistd.h>\n#include <cerebro/observe.h>\n";

class BaselineTest : public CampaignTest {
 protected:
  // The body starts on line 5. In it, OLD_NEW is the text that the change
  // replaces.
  void Change(const std::string& body, const std::string& old,
              const std::string& now) const {
    for (const auto& [name, text] : {std::pair("base", old), {"fuzzer", now}})
      Compile(name, Harness(absl::StrReplaceAll(body, {{"OLD_NEW", text}}),
                            kIncludes));
    Diff("base.c", "fuzzer.c");
  }

  Ended Fuzz(Words flags = {}) const {
    flags.insert(flags.begin(),
                 {"./fuzzer", "-base_fuzzer=./base", "-diff=change.diff",
                  "-run_dir=run", "-seed=1", "-runs=50000"});
    return Run(flags);
  }
};

TEST_F(BaselineTest, AChangedResultIsFoundShrunkAndShownOnce) {
  Change(R"(  const char* result = "plain";
  if (size > 2 && data[0] == 'k' && data[1] == 'y') {
    sink = 1;
    OLD_NEW
  }
  CerebroObserve(result, 5);)",
         "result = \"older\";", "result = \"newer\"; sink = 2;");
  const Ended ended = Fuzz();
  EXPECT_EQ(ended.status, 0) << ended;
  EXPECT_THAT(ended.log, ::testing::ContainsRegex("older.*newer"));
  const auto records = Records<DifferenceRecord>();
  ASSERT_THAT(records, SizeIs(1)) << ended;
  EXPECT_THAT(records[0].lines, ElementsAre(HasSubstr("fuzzer.c:8")));
  EXPECT_THAT(records[0].input, SizeIs(3));
  EXPECT_EQ(ReadWholeFile(records[0].artifact), records[0].input);
  EXPECT_NE(Fuzz({"-fail_on_difference=1"}).status, 0);
}

TEST_F(BaselineTest, AResultThatVariesWithinABuildIsNoDifference) {
  Change(R"(  static long runs;
  const long result = size % 2 ? getpid() : size > 4 ? ++runs : (long)&runs;
  OLD_NEW
  CerebroObserve(&result, sizeof(result));)",
         "sink = 1;", "sink = 2;");
  const Ended ended = Fuzz({"-fail_on_difference=1", "-runs=3000"});
  EXPECT_EQ(ended.status, 0) << ended;
  EXPECT_THAT(ended.log, HasSubstr("vary within one build"));
}

TEST_F(BaselineTest, OnlyACrashThatTheBaseLacksFails) {
  Change("  if (size > 0 && data[0] == 'o') abort();\n  OLD_NEW", "sink = 1;",
         "if (size > 100 && data[0] == 'n') __builtin_trap();");
  dir_.Write("corpus/old", "o");
  const Ended ended = Fuzz({"corpus", "-max_len=50"});
  EXPECT_EQ(ended.status, 0) << ended;
  const auto findings = Records<FindingRecord>();
  ASSERT_THAT(findings, SizeIs(1));
  EXPECT_TRUE(findings[0].is_in_base);
  dir_.Write("corpus/new", std::string(101, 'n'));
  EXPECT_NE(Fuzz({"corpus"}).status, 0);
}

TEST_F(BaselineTest, ASlowdownNeedsNoResult) {
  Change("  if (size > 0 && data[0] == 's') {\n    OLD_NEW\n  }", "sink = 1;",
         "for (int i = 0; i < 30000000; ++i) sink = i;");
  dir_.Write("corpus/slow", "s");
  const Ended ended = Fuzz({"corpus", "-runs=0"});
  const auto records = Records<DifferenceRecord>();
  ASSERT_THAT(records, SizeIs(1)) << ended;
  EXPECT_EQ(records[0].kind, DifferenceRecord::kOfTime);
}

TEST_F(BaselineTest, ABaseThatCannotServeIsRefused) {
  for (const char* base : {"absent", "/bin/true"}) {
    const Ended ended =
        Run({PacketParser(), std::string("-base_fuzzer=") + base, "-runs=10"});
    EXPECT_NE(ended.status, 0);
    EXPECT_THAT(ended.log, HasSubstr("-base_fuzzer"));
    EXPECT_THAT(ended.log, Not(HasSubstr("INITED")));
  }
}

}  // namespace
}  // namespace cerebro::test
