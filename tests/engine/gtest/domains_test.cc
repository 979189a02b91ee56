// Runs programs/domain_tests.cc, and the examples with planted bugs.

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "gmock/gmock.h"
#include "tests/engine/gtest/program_fixture.h"

namespace cerebro::test {
namespace {

using testing::HasSubstr;

class DomainsTest : public ProgramFixture {
 protected:
  DomainsTest() {
    program_ = BuildFuzzTests({.compiler = "clang++-19",
                               .files = {ProgramPath("domain_tests.cc")},
                               .flags = {"-fsanitize=address,undefined",
                                         "-fno-sanitize-recover=all"}});
  }
};

TEST_F(DomainsTest, EachYieldsOnlyItsOwnValues) {
  const Ended ended = Test("Own.*");
  EXPECT_EQ(ended.status, 0) << ended.out;
  EXPECT_THAT(ended.out, HasSubstr("[  PASSED  ] 7 tests."));
  EXPECT_FALSE(ended.Logged("WARNING")) << ended;
}

TEST_F(DomainsTest, ComparesAreSolvedThroughEach) {
  for (const auto& [name, values] :
       {std::pair("Phrase", "text = \"open sesame!\";"),
        std::pair("Unicode", "U\"a longer \\U0001F600 phrase\";"),
        std::pair("Pattern", "mail = \"root@localhost.org\";"),
        std::pair("Double", "x = 1234.5678;\n  float y = 0.3f;"),
        std::pair("Wide", "narrow = u\"\\u20ACuro\";"),
        std::pair("Enumerators",
                  "sample::Access::kWrite | sample::Access::kRun;"),
        std::pair("Mapped", "size = \"4096k\";\n  int64_t odd = 86420001;"),
        std::pair("Drawn",
                  "\"aaaa\";\n  size_t at = 2;\n  int64_t n = 7654321;"),
        std::pair("Derived", "/*words=*/{\"\", \"\"}"),
        std::pair("Constructed", "Celsius(375) /* 37.5 degrees */;")}) {
    EXPECT_THAT(Fuzz(std::string("Reach.") + name, {"-runs=200000"}).out,
                HasSubstr(values));
  }
}

TEST_F(DomainsTest, AClassWithNoSpellingIsAComment) {
  EXPECT_THAT(Test("Unspelled.Class").out,
              HasSubstr("// const Celsius& heat = made from (38) /* 38 deg"));
}

TEST_F(DomainsTest, AMistakeInADomainFailsItsTest) {
  const std::string out = Test("Wrong.*").out;
  for (const char* words :
       {"expression 'a(b' cannot be used", "a domain of int has no values",
        "example 1 of Wrong.Example is outside",
        "expression '[' cannot be used", "holds itself without end",
        " 5 FAILED TESTS"})
    EXPECT_THAT(out, HasSubstr(words));
}

TEST_F(DomainsTest, ASequencePrintsAsTheShortestProgram) {
  EXPECT_THAT(Fuzz("Shelf.StaysTidy").out, HasSubstr(R"(
  TEST_F(Shelf, StaysTidyRegression) {
    Build(3);
    Add("A");
    Add("A");
    Add("A");
    Take(1);
    IsTidy();
  }
)"));
}

TEST_F(DomainsTest, ATypedTestRunsForEachType) {
  const std::string out = Test("Typed/*").out;
  EXPECT_THAT(out,
              HasSubstr("401 inputs ran, 0 skipped\n[       OK ] Typed/0"));
  EXPECT_THAT(out, HasSubstr("TypeParam number = 300;"));
  EXPECT_EQ(Fuzz("Typed/1.StaysSmall").status, 77);
  EXPECT_EQ(Findings("Typed-1.StaysSmall").size(), 1u);
}

// The lines that failures offer for pasting.
std::string PastedFrom(const std::string& out) {
  std::string source;
  bool is_inside = false;
  for (const std::string& line : Words(absl::StrSplit(out, '\n'))) {
    is_inside |= line.starts_with("  CEREBRO_FUZZ_EXAMPLES(") ||
                 line.starts_with("  TEST_F(");
    is_inside &= line.starts_with("  ");
    if (is_inside) source += line + "\n";
  }
  return source;
}

size_t Count(const std::string& text, const std::string& part) {
  return Words(absl::StrSplit(text, part)).size() - 1;
}

TEST_F(DomainsTest, WhatFailuresPrintCompilesAndFails) {
  const std::string pasted =
      PastedFrom(Test("Reach.*:Shelf.*", {"CEREBRO_FUZZ_RUNS=200000"}).out);
  program_ = BuildFuzzTests(
      {.compiler = "g++",
       .text = "#include \"domain_tests.cc\"\nnamespace {\n" + pasted + "}\n",
       .flags = {"-Wall", "-Wextra", "-Wpedantic", "-Werror"}});
  const std::string out = Test("Reach.*:Shelf.*", {"CEREBRO_FUZZ_RUNS=0"}).out;
  EXPECT_EQ(Count(out, "That is example 1."), 10u) << pasted;
  EXPECT_THAT(out, HasSubstr("[  FAILED  ] Shelf.StaysTidyRegression"));
}

TEST(HeadersTest, GiveNoWarningWithAnyCompiler) {
  for (const auto& [compiler, standard] :
       {std::pair("g++", "-std=c++20"), std::pair("clang++", "-std=c++17"),
        std::pair("clang++-22", "-std=c++23")}) {
    const Ended ended =
        RunProcess({{compiler, standard, "-fsyntax-only", "-Wall", "-Wextra",
                     "-Wpedantic", "-Wshadow", "-Wconversion", "-Werror",
                     "-I" + SourcePath("engine/gtest/include"), "-include",
                     "cerebro/protobuf.h", ProgramPath("domain_tests.cc")}});
    EXPECT_EQ(ended.status, 0) << compiler << ended;
  }
}

TEST(HeadersTest, UseWhatNewerProtobufsDoNotLetBeDropped) {
  const TempDir dir;
  const std::string name = "google/protobuf/text_format.h";
  const std::string call = "  static bool PrintToString(";
  const std::string old = ReadWholeFile("/usr/include/" + name);
  dir.Write(name, absl::StrReplaceAll(
                      old, {{"\n" + call, "\n[[nodiscard]]" + call}}));
  const Ended ended = RunProcess(
      {{"clang++-19", "-std=c++17", "-fsyntax-only", "-Werror=unused-result",
        "-isystem", dir.path(), "-I" + SourcePath("engine/gtest/include"),
        dir.Write("test.cc", "#include <cerebro/protobuf.h>\n")}});
  EXPECT_EQ(ended.status, 0) << ended;
}

class PlantedTest : public ProgramFixture {
 protected:
  PlantedTest() { program_ = PLANTED_FUZZ_TESTS; }

  void ExpectLeast(const std::string& name, const std::string& values) {
    const Ended ended = Fuzz(name);
    EXPECT_EQ(ended.status, 77) << ended;
    EXPECT_THAT(ended.out, HasSubstr("fails for:\n" + values + "\n"));
    EXPECT_THAT(Test(name, {"CEREBRO_FUZZ_RUNS=0"}).out, HasSubstr(values));
  }
};

TEST_F(PlantedTest, Configuration) {
  ExpectLeast("Config.KeepsTls", R"(
  const Config& config = {
    .name = "",
    .listeners = {
      Listener{
        .protocol = Protocol::kAdmin,
        .tls = Tls{.certificate = "", .verifies_peers = false}
      }
    },
    .limits = {{"body", -1}},
    .timeout = std::chrono::milliseconds(30001),
    .sampling = 0.0
  };
)");
}

TEST_F(PlantedTest, Json) {
  ExpectLeast("Json.RoundTrips",
              "\n  const std::string& text = \"\\U00010200\";\n");
}

TEST_F(PlantedTest, Protobuf) {
  ExpectLeast("Order.NeverPaysTheCustomer", R"(
  const shop::Order& order = cerebro::ParseProto<shop::Order>(R"pb(
    items {
      cents: 1
      count: 1
    }
    shipping: EXPRESS
    coupon: "WELCOME"
  )pb");
)");
}

TEST_F(PlantedTest, ExpressionTree) {
  ExpectLeast("Expression.KeepsItsValue", R"(
  std::unique_ptr<Expr> expr = std::make_unique<Expr>(Expr{
    .op = Op::kSubtract,
    .number = 0,
    .left = nullptr,
    .right = std::make_unique<Expr>(Expr{
      .op = Op::kSubtract,
      .number = 0,
      .left = nullptr,
      .right = std::make_unique<Expr>(Expr{
        .op = Op::kNumber,
        .number = 1,
        .left = nullptr,
        .right = nullptr
      })
    })
  });
)");
}

TEST_F(PlantedTest, LruCache) {
  ExpectLeast("Lru.MatchesAMap", R"(
  TEST_F(Lru, MatchesAMapRegression) {
    Put(0, 0);
    Put(1, 0);
    Put(0, 0);
    Put(2, 0);
    Get(0);
  }
)");
}

TEST_F(PlantedTest, BTree) {
  ExpectLeast("Tree.MatchesAMap", R"(
  TEST_F(Tree, MatchesAMapRegression) {
    Put(0, 0);
    Put(1, 0);
    Put(2, 0);
    Put(1, 0);
    HasTheSameEntries();
  }
)");
}

}  // namespace
}  // namespace cerebro::test
