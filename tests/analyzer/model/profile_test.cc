#include "analyzer/model/profile.h"

#include <string>
#include <utility>

#include "analyzer/model/profile_symbol.h"
#include "analyzer/model/profile_text.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace cerebro {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

ProfileFunction Function(const std::string& name, const std::string& file,
                         uint32_t line) {
  ProfileFunction function;
  function.name = function.linkage_name = name;
  function.file = file;
  function.line = line;
  return function;
}

std::string WithFunction(const std::string& fields) {
  return R"({"version": 1, "functions": [{)" + fields + "}]}";
}

std::string ErrorOf(const std::string& text) {
  return std::string(ParseProfile(text).status().message());
}

constexpr char kMinimal[] =
    R"("name": "f", "cyclomatic": 2, "halstead_bugs": 0.5)";

TEST(ProfileTest, WritesOneFunctionALine) {
  Profile profile = {{Function("parse", "a.c", 3), Function("get", "a.h", 1)}};
  profile.functions[0].cyclomatic = 5;
  profile.functions[0].halstead_bugs = 0.25;
  profile.functions[0].indirect_calls = {1};
  profile.functions[0].external_calls = {"crc"};
  profile.functions[1].is_local = true;
  profile.functions[1].units = {"a.c"};

  EXPECT_EQ(FormatProfile(profile), R"({
  "format": "cerebro-profile",
  "version": 1,
  "functions": [
    {"name": "parse", "linkage_name": "parse", "file": "a.c", "line": 3, "cyclomatic": 5, "halstead_bugs": 0.25, "complexity": 100, "calls": ["crc", "get"], "indirect_calls": ["get"]},
    {"name": "get", "linkage_name": "get", "file": "a.h", "line": 1, "cyclomatic": 1, "halstead_bugs": 0, "complexity": 0, "local": true, "units": ["a.c"], "calls": []}
  ]
}
)");
  EXPECT_EQ(*ParseProfile(FormatProfile(profile)), profile);
}

TEST(ProfileTest, CallsToNamesakesNameTheFileOnlyWhereNeeded) {
  Profile profile = {{Function("step", "a.c", 1), Function("step", "b.c", 2),
                      Function("run", "b.c", 9)}};
  profile.functions[0].is_local = profile.functions[1].is_local = true;
  profile.functions[2].direct_calls = {1};
  profile.functions[2].indirect_calls = {0};

  const std::string text = FormatProfile(profile);

  EXPECT_THAT(text, HasSubstr(R"("calls": ["step", "step@a.c:1"])"));
  EXPECT_EQ(*ParseProfile(text), profile);
}

TEST(ProfileTest, AnyBytesInNamesGiveValidJson) {
  const Profile profile = {{Function("f\"\\\n", "caf\xE9 \xC3\xA9.c", 1)}};

  const absl::StatusOr<Profile> read = ParseProfile(FormatProfile(profile));

  ASSERT_TRUE(read.ok()) << read.status();
  EXPECT_EQ(read->functions[0].name, "f\"\\\n");
  EXPECT_EQ(read->functions[0].file, "caf\xC3\xA9 \xC3\xA9.c");
}

TEST(ProfileTest, ReadsWhatOtherToolsMakeOfIt) {
  const absl::StatusOr<Profile> profile = ParseProfile(
      "\xEF\xBB\xBF{\"functions\": [{\"calls\": [\"f\", \"g\"], \"line\": 7.0,"
      "\r\n\"extra\": {\"name\": [1, {\"calls\": 2}]}, \"file\": null,\r\n" +
      std::string(kMinimal) + "}], // A comment.\r\n\"version\": 1}\r\n");

  ASSERT_TRUE(profile.ok()) << profile.status();
  ASSERT_EQ(profile->functions.size(), 1u);
  EXPECT_EQ(profile->functions[0].name, "f");
  EXPECT_EQ(profile->functions[0].line, 7u);
  EXPECT_THAT(profile->functions[0].direct_calls, ElementsAre(0));
  EXPECT_THAT(profile->functions[0].external_calls, ElementsAre("g"));
}

TEST(ProfileTest, ALaterVersionIsNamedWhateverElseHasChanged) {
  EXPECT_THAT(ErrorOf(R"({"functions": [[1], {"name": 2}], "version": 2})"),
              HasSubstr("format version 2, but this Cerebro reads version 1"));
}

TEST(ProfileTest, DamageIsExplained) {
  const std::string minimal = kMinimal;
  const std::pair<std::string, std::string> cases[] = {
      {" \n", "it is empty"},
      {std::string("{\0", 2), "UTF-16"},
      {"[]", "not a JSON object"},
      {"{\n\"version\": 1,\n?", "line 3"},
      {R"({"functions": []})", "no \"version\""},
      {R"({"version": "1", "functions": []})", "whole number"},
      {R"({"version": 1, "functions": {}})", "no \"functions\" array"},
      {R"({"version": 1, "format": "x", "functions": []})", "\"format\""},
      {R"({"version": 1, "functions": [], "functions": []})", "two"},
      {R"({"version": 1, "functions": [3]})", "function 1 is not an object"},
      {R"({"x": )" + std::string(100000, '['), "nested too deeply"},
      {WithFunction(minimal) + "{}", "expected end of input"},
      {WithFunction(R"("name": "f")"), "function 1 (f) has no \"cyclomatic\""},
      {WithFunction(minimal + R"(, "line": -1)"), "\"line\""},
      {WithFunction(minimal + R"(, "cyclomatic": 1e300)"), "\"cyclomatic\""},
      {WithFunction(minimal + R"(, "calls": [["f"]])"), "array of strings"},
      {WithFunction(minimal + R"(, "local": 1)"), "true or false"},
  };
  for (const auto& [text, message] : cases) {
    EXPECT_THAT(ErrorOf(text), HasSubstr(message)) << text.substr(0, 80);
  }
}

TEST(ProfileTest, EveryTruncationIsAnError) {
  const std::string text = WithFunction(kMinimal);
  ASSERT_THAT(ErrorOf(text), IsEmpty());
  for (size_t size = 0; size < text.size(); ++size) {
    EXPECT_FALSE(ParseProfile(text.substr(0, size)).ok()) << size;
  }
}

TEST(ProfileSymbolTest, OutlinesKeepScopesAndName) {
  const std::pair<const char*, const char*> cases[] = {
      {"parse.llvm.123", "parse"},
      {"_ZN2ns3BoxIiEC2Ei", "ns::Box::Box"},
      {"_ZN2ns3BoxIiED0Ev.cold", "ns::Box::~Box"},
      {"_ZThn8_N1A1fEv", "A::f"},
      {"_ZN2ns5twiceIiEET_OS1_", "ns::twice"},
      {"_ZN12_GLOBAL__N_14nameB5cxx11Ev", "name"},
      {"_Z1fIiESt6vectorIT_SaIS1_EEv", "f"},
      {"_Z1fIiEPFviEv", "f"},  // Returns a pointer to a function.
      {"_Z1fIiEDTplfp_Li1EET_", "f"},
      {"_ZltIiEbRK1AIT_ES4_", "operator<"},
      {"_ZlsIiEv1AIT_Ei", "operator<<"},
      {"_ZNK1AclEi", "A::operator()"},
      {"_ZNK1AIiEcviEv", "A::operator cast"},
      {"_ZN1AnaEm", "A::operatornew[]"},
      {"_ZZ3usevENK3$_7clEii", "use::lambda#"},
      {"_ZZNK1A1fEvENKUliE0_clEi", "A::f::lambda#"},
      {"_ZZ3usevEN5Local1mEv", "use::Local::m"},
      {"_ZN2ns1fITnDaLi1EEEvv", "ns::f"},  // Clang 18's `template <auto>`.
      {"_ZN1AIiE1fITnDaLi1EEEvv", "A::f"},
  };
  for (const auto& [symbol, path] : cases) {
    EXPECT_EQ(OutlineName(DemangleSymbol(symbol)).path, path) << symbol;
  }
}

TEST(ProfileSymbolTest, OutlinesCountOnlyTheFunctionsOwnParameters) {
  const NameOutline outline =
      OutlineName("A<B<1, 2>>::f(map<int, int>, void (*)(int, int)) const");

  EXPECT_EQ(outline.path, "A::f");
  EXPECT_EQ(outline.parameter_count, 2);
  EXPECT_TRUE(outline.is_generic);
}

}  // namespace
}  // namespace cerebro
