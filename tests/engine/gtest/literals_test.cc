#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "engine/base/files.h"
#include "engine/gtest/values/listing.h"
#include "engine/gtest/values/names.h"
#include "gtest/gtest.h"
#include "tests/engine/gtest/program_fixture.h"
#include "tests/engine/gtest/values_fixture.h"

namespace cerebro::gtest {
namespace {

using namespace std::string_literals;  // NOLINT(google-build-using-namespace)

TEST(LiteralsTest, ValuesAreSpelledAsAPersonWould) {
  EXPECT_EQ(Shown<double>(Encoded(0.1)), "0.1");
  EXPECT_EQ(Shown<float>(Encoded(-INFINITY)),
            "-std::numeric_limits<float>::infinity()");
  EXPECT_EQ(Shown<int64_t>(Encoded(INT64_MIN)), "INT64_MIN");
  EXPECT_EQ(Shown<Wide>(Encoded(Wide::kFlag)), "Wide::kFlag");
  EXPECT_EQ(Shown<Plain>(Encoded(5)), "kAuto");
  EXPECT_EQ(Shown<Plain>(Encoded(4)), "kOn");  // 4 % 3 enumerators.
  EXPECT_EQ(Shown<std::string>("a\"\n\0001"s), R"({"a\"\n\0001", 5})");
  EXPECT_EQ(Shown<Tree>("\x05"), "cerebro::Fuzzable<Tree>::Make(5, {})");
}

internal::FuzzTest TestWith(const char* parameters, long standard = 201703) {
  internal::FuzzTest test = {};
  test.suite = "Pasted";
  test.name = "AsExample";
  test.parameters = parameters;
  test.standard = standard;
  return test;
}

template <typename... Types>
std::string Listed(Listing listing, const internal::FuzzTest& test,
                   const Types&... values) {
  using Tuple = std::tuple<Types...>;
  return List(listing, test, TypeOf<Tuple>(), FromCpp(Tuple(values...)),
              nullptr);
}

TEST(LiteralsTest, DeclarationsFollowTheParameters) {
  const auto test =
      TestWith("const std::pair<int, bool>& p, std::string&& s, unsigned int");
  EXPECT_EQ(Listed(Listing::kForFailure, test, std::pair(3, false), ""s, 4U),
            "  const std::pair<int, bool>& p = {3, false};\n"
            "  std::string s = \"\";\n"
            "  unsigned int argument3 = 4;\n");
}

TEST(LiteralsTest, LongValuesBreakOverLinesButNotForAFile) {
  const auto test = TestWith("std::vector<int> v, std::string s");
  const std::vector<int> numbers(20, 1000);
  const std::string text = "one\n" + std::string(80, 'a');
  EXPECT_EQ(Listed(Listing::kForFailure, test, numbers, text),
            R"(  std::vector<int> v = {
    1000, 1000, 1000, 1000, 1000, 1000, 1000, 1000, 1000, 1000, 1000, 1000,
    1000, 1000, 1000, 1000, 1000, 1000, 1000, 1000
  };
  std::string s =
    "one\n"
    ")" + std::string(72, 'a') +
                R"("
    "aaaaaaaa";
)");
  const std::string flat = Listed(Listing::kForFile, test, numbers, text);
  EXPECT_EQ(std::count(flat.begin(), flat.end(), '\n'), 2);
}

TEST(LiteralsTest, FieldsAreNamedAsTheStandardAllows) {
  const sample::Point point = {4, true};
  EXPECT_EQ(Listed(Listing::kForFailure, TestWith("Point p"), point),
            "  Point p = {/*x=*/4, /*is_set=*/true};\n");
  EXPECT_EQ(Listed(Listing::kForFailure, TestWith("Point p", 202002), point),
            "  Point p = {.x = 4, .is_set = true};\n");
}

// A program gets each value as a pasted example, and as pasted declarations.
// Both must give the input that the value has here.
template <typename Tuple>
void ExpectPastedValuesToBeTheSame(const char* parameters,
                                   const std::string& compiler, long standard) {
  const Type& type = TypeOf<Tuple>();
  const internal::FuzzTest test = TestWith(parameters, standard);
  std::vector<std::string> moves;
  for (const absl::string_view parameter : SplitList(parameters))
    moves.push_back(absl::StrCat("std::move(", ParameterName(parameter), ")"));
  std::string source = absl::StrCat(
      "#include <cerebro/fuzz_test.h>\n#include \"types.h\"\n"
      "enum class Wide : int64_t { kBack = -3, kMissing = 404, kFlag = 1LL << "
      "40 };\nCEREBRO_FUZZ_TEST(Pasted, AsExample, ",
      parameters, ") {}\nCEREBRO_FUZZ_TEST(Pasted, AsDeclarations, ",
      parameters, ") {}\n");
  std::vector<std::string> inputs;
  Random random(3);
  for (int i = 0; i < 12; ++i) {
    const Value value = Generate(type, random, 100);
    inputs.push_back(Encode(type, ThroughCpp<Tuple>(value)));
    absl::StrAppend(
        &source, List(Listing::kAsExample, test, type, value, nullptr),
        "auto Values", i, "() {\n",
        List(Listing::kForFailure, test, type, value, nullptr),
        "return std::tuple(", absl::StrJoin(moves, ", "),
        ");\n}\nCEREBRO_FUZZ_EXAMPLES(Pasted, AsDeclarations, Values", i,
        "());\n");
  }
  const std::string program = test::BuildFuzzTests(
      {.compiler = compiler,
       .text = source,
       .flags = {standard > 201703 ? "-std=c++20" : "-std=c++17", "-Werror"}});
  for (const char* name : {"AsExample", "AsDeclarations"}) {
    const test::TempDir dir;
    const test::Ended ended = test::RunProcess(
        {{program, absl::StrCat("--fuzz=Pasted.", name), "-runs=0", dir.path()},
         {"CEREBRO_FUZZ_DATA_DIR=" + dir.Path(".data")}});
    ASSERT_EQ(ended.status, 0) << ended << ended.out;
    for (const std::string& input : inputs)
      EXPECT_TRUE(dir.Has(Sha1(input))) << Literal(type, Decode(type, input));
  }
}

TEST(LiteralsTest, PastedValuesOfFlatTypesAreTheSameValues) {
  using Pasted = std::tuple<
      char, int64_t, uint64_t, InRange<double, -9, 9>, Wide, std::string, Bytes,
      std::vector<std::byte>, std::vector<std::vector<std::string>>,
      std::optional<std::optional<int>>, std::optional<std::vector<int>>,
      std::vector<std::pair<std::string, std::optional<std::vector<int>>>>,
      std::tuple<std::vector<int>>, Sized<std::string, 0, 9>>;
  constexpr char kParameters[] =
      "char a, int64_t b, uint64_t c, cerebro::InRange<double, -9, 9> d, "
      "Wide e, const std::string& f, cerebro::Bytes g, "
      "std::vector<std::byte> h, std::vector<std::vector<std::string>> i, "
      "std::optional<std::optional<int>> j, std::optional<std::vector<int>> k, "
      "std::vector<std::pair<std::string, std::optional<std::vector<int>>>> l, "
      "std::tuple<std::vector<int>> m, cerebro::Sized<std::string, 0, 9> n";
  ExpectPastedValuesToBeTheSame<Pasted>(kParameters, "clang++", 201703);
}

#define QUOTED_(...) #__VA_ARGS__
#define QUOTED(...) QUOTED_(__VA_ARGS__)

TEST(LiteralsTest, PastedValuesOfOrdinaryTypesAreTheSameForClang) {
  ExpectPastedValuesToBeTheSame<Samples>(QUOTED(SAMPLE_PARAMETERS),
                                         "clang++-19", 201703);
}

TEST(LiteralsTest, PastedValuesOfOrdinaryTypesAreTheSameForGcc) {
  ExpectPastedValuesToBeTheSame<Samples>(QUOTED(SAMPLE_PARAMETERS), "g++",
                                         202002);
}

}  // namespace
}  // namespace cerebro::gtest
