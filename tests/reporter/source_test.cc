// What the report says of lines and conditions, and the formats for CI.

#include <nlohmann/json.hpp>
#include <regex>

#include "absl/strings/str_replace.h"
#include "analyzer/lines/names.h"
#include "tests/support/messages_fixture.h"

namespace cerebro::test {
namespace {

using Json = nlohmann::json;
using ::testing::Contains;

class SourceTest : public CampaignTest {
 protected:
  std::string Report(Words words) const {
    words.insert(words.begin(), {REPORTER_PATH, "run"});
    const Ended ended = Run(words);
    EXPECT_EQ(ended.status, 0) << ended;
    return ended.out;
  }
  void Record(const std::string& fuzzer,
              const std::string& flag = "-verbosity=1") const {
    Run({fuzzer, "-run_dir=run", "-seed=1", "-runs=100000", "-keep_going=1",
         flag});
  }
};

TEST_F(SourceTest, TheFunctionsBehindOneCheckAreOneBlocker) {
  Record(Messages({"-O2", "-fsanitize=address"}));
  const Json report = Json::parse(Report({"--json"}));
  const Json& first = report["conditions"].at(0);
  EXPECT_EQ(first["line"], LineOf("signature"));
  EXPECT_THAT(first["first_functions"],
              UnorderedElementsAre("Administer", "Grant", "Revoke"));
  EXPECT_THAT(first["values"].get<std::string>(),
              HasSubstr("against 0x123456789abcdef"));
  EXPECT_EQ(first["input_effect"], "varies");
  const Json& second = report["conditions"].at(1);
  EXPECT_EQ(second["line"], LineOf("setting"));
  EXPECT_EQ(second["values"], "0 against 7");
  EXPECT_EQ(second["input_effect"], "set-out-of-reach");

  const Json& source = report["sources"].at(0);
  EXPECT_THAT(source["ran"], IsSupersetOf({LineOf("inlined"), LineOf("call"),
                                           LineOf("pointer"), LineOf("first"),
                                           LineOf("once")}));
  EXPECT_THAT(source["missed"], IsSupersetOf({LineOf("deep"), LineOf("locked"),
                                              LineOf("traced")}));
  EXPECT_THAT(source["out_of_reach"], Contains(LineOf("unused")));
  EXPECT_EQ(report["reachable"]["lines"],
            source["ran"].size() + source["missed"].size());
  EXPECT_EQ(report["reachable"]["functions"],
            report["coverage"]["functions"].get<int>() - 1);
  EXPECT_THAT(Report({}),
              HasSubstr(absl::StrCat(
                  "The harness has to change: level is set at messages.c:",
                  LineOf("unused"))));
}

TEST_F(SourceTest, GenhtmlReadsTheTracefile) {
  Record(Messages());
  EXPECT_EQ(Report({"--lcov", "out.lcov"}), "");
  EXPECT_THAT(dir_.Read("out.lcov"),
              HasSubstr(absl::StrCat("\nDA:", LineOf("call"), ",1\n")));
  EXPECT_THAT(dir_.Read("out.lcov"),
              HasSubstr(absl::StrCat("\nDA:", LineOf("locked"), ",0\n")));
  const Ended ended = Run({"genhtml", "-q", "out.lcov", "-o", "pages"});
  EXPECT_EQ(ended.status, 0) << ended;
  EXPECT_THAT(dir_.Read("out.lcov"), HasSubstr("\nFNDA:1,SetUp\n"));
  // Version 2 remarks that functions have no last line, which 1 cannot read.
  EXPECT_EQ(
      std::regex_replace(
          ended.log,
          std::regex(".*\\(unsupported\\) Function begin/end.*\n.*\n"), ""),
      "");
}

TEST_F(SourceTest, WithoutLinesThereAreFunctionsAndNoTracefile) {
  Record(Messages({"-g0"}));
  EXPECT_THAT(Report({}), HasSubstr("1. Administer"));
  const Ended ended = Run({REPORTER_PATH, "run", "--lcov", "out.lcov"});
  EXPECT_EQ(ended.status, 1);
  EXPECT_THAT(ended.log, HasSubstr("built with -g"));
}

TEST_F(SourceTest, SarifAndMarkdownHaveTheFindingAndTheUntestedChange) {
  dir_.Write("change.diff", DiffOf({"locked", "unused", "bug"}));
  Record(Messages({"-DBUGGY", "-fsanitize=address", "-O0"}),
         "-diff=change.diff");
  const std::string markdown = Report({"--markdown", "--sarif=out.sarif"});
  EXPECT_THAT(markdown, HasSubstr("**New finding:**"));
  EXPECT_THAT(markdown, HasSubstr("Changed lines: 1 ran, 1 blocked, 1 out of"));
  const Json sarif = Json::parse(dir_.Read("out.sarif"));
  Words results;
  for (const Json& it : sarif.at("runs").at(0).at("results")) {
    const Json& place = it.at("locations").at(0).at("physicalLocation");
    EXPECT_EQ(place["artifactLocation"]["uri"], "harnesses/messages.c");
    results.push_back(absl::StrCat(it["ruleId"].get<std::string>(), " ",
                                   place["region"]["startLine"].get<int>()));
  }
  EXPECT_THAT(results,
              ElementsAre(absl::StrCat("finding ", LineOf("bug")),
                          absl::StrCat("blocked ", LineOf("locked")),
                          absl::StrCat("out-of-reach ", LineOf("unused"))));
}

TEST_F(SourceTest, SourceTextStaysText) {
  const std::string markup = "</pre><img src=x> | `[a](b)` @all";
  const std::string text = absl::StrReplaceAll(ReadWholeFile(MessagesPath()),
                                               {{"[setting]", markup}});
  dir_.Write("<i>/messages.c", text);
  ASSERT_EQ(Run({"clang", "-g", "-fsanitize=fuzzer-no-link", "<i>/messages.c",
                 EngineArchive(), "-o", "fuzzer"})
                .status,
            0);
  Record("./fuzzer", "-focus=Trace");
  for (const char* format : {"--html", "--markdown"}) {
    const std::string report = Report({format});
    EXPECT_THAT(report, HasSubstr("img src=x"));
    EXPECT_THAT(report, Not(HasSubstr("<img")));
    EXPECT_THAT(report, Not(HasSubstr("<i>/")));
  }
  EXPECT_THAT(Report({"--markdown"}),
              Not(::testing::ContainsRegex("`|@all|.a..b.")));
}

TEST(NamesTest, RustsLoseTheirHashesAndGenericArguments) {
  const std::pair<const char*, const char*> cases[] = {
      {"_ZN4core3ptr22drop_in_place$LT$T$GT$17h0123456789abcdefE",
       "core::ptr::drop_in_place"},
      {"_ZN35_$LT$url..Host$u20$as$u20$Debug$GT$3fmt17h0123456789abcdefE",
       "<url::Host as Debug>::fmt"},
      {"_RNvMCs1_3urlINtB2_4HostRShE5parse", "<url::Host>::parse"},
      {"_RNvXs_Cs1_3urlNtB4_4HostNtCs2_4core5Debug3fmt",
       "<url::Host as core::Debug>::fmt"},
      {"_RNCINvCs1_3url5parseTAhj4_FEuEKb1_Es_0B4_", "url::parse::{closure#1}"},
      {"_RNvB_3url", "_RNvB_3url"}};  // It refers to itself.
  for (const auto& [symbol, name] : cases) EXPECT_EQ(FullName(symbol), name);
}

TEST(NamesTest, AreDemangledAndShortened) {
  const std::pair<const char*, const char*> cases[] = {
      {"main", "main"},
      {"_ZN2ns3BoxIiSaIiEE3PutERKi", "ns::Box::Put"},
      {"_ZN2ns5ParseITkSt8integraliEEvT_", "ns::Parse"},
      {"_ZN3url6parser5parse17h0123456789abcdefE", "url::parser::parse"},
      {"_RINvNtCs1234_3url6parser5parsehEB4_", "url::parser::parse"}};
  for (const auto& [symbol, name] : cases) {
    EXPECT_EQ(ShortName(symbol), name);
    EXPECT_TRUE(IsCalled(symbol, name));
  }
  EXPECT_TRUE(IsCalled("_ZN2ns3BoxIiSaIiEE3PutERKi", "Box::Put(int const&)"));
  EXPECT_FALSE(IsCalled("_ZN2ns3BoxIiSaIiEE3PutERKi", "ox::Put"));
}

}  // namespace
}  // namespace cerebro::test
