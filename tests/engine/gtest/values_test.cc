// The way of a value: from C++ to bytes and back, to text, and to a smaller
// one.

#include <bit>
#include <climits>
#include <cmath>
#include <set>

#include "absl/strings/str_cat.h"
#include "cerebro/internal/codec.h"
#include "engine/gtest/encoding.h"
#include "engine/gtest/generator.h"
#include "engine/gtest/literals.h"
#include "engine/gtest/shrinker.h"
#include "engine/gtest/tokens.h"
#include "gtest/gtest.h"
#include "tests/support/build.h"
#include "tests/support/process.h"
#include "tests/support/temp_dir.h"

namespace {

enum Plain { kOff, kOn, kAuto = 5 };
enum class Wide : int64_t { kBack = -3, kMissing = 404, kFlag = 1LL << 40 };

struct Tree {
  int16_t label;
  std::vector<Tree> children;
};

}  // namespace

template <>
struct cerebro::Fuzzable<Tree> {
  static Tree Make(int16_t label, std::vector<Tree> children) {
    return {label, std::move(children)};
  }
  static auto Split(const Tree& tree) {
    return std::tuple(tree.label, tree.children);
  }
};

namespace cerebro::gtest {
namespace {

using internal::Codec;
using namespace std::string_literals;  // NOLINT(google-build-using-namespace)

template <typename Tuple>
const Type& TypeOf() {
  static const TypeTree kTree(internal::ShapeOf<Tuple>());
  return kTree.root();
}

template <typename Tuple>
Value ValueOf(const Tuple& arguments) {
  static const Tuple* source;
  source = &arguments;
  const internal::ExampleList list = {
      [](internal::TokenSink sink) { Codec<Tuple>::Write(*source, sink); },
      nullptr};
  return ReadExamples(TypeOf<Tuple>(), &list)[0];
}

// Passes `value` through the C++ types, as a test's body receives it.
template <typename Tuple>
Value ThroughCpp(const Value& value) {
  const TokenRow row(TypeOf<Tuple>(), value);
  const internal::Token* next = row.data();
  return ValueOf(Codec<Tuple>::Read(next));
}

template <typename... Types>
std::string Encoded(const Types&... values) {
  using Tuple = std::tuple<Types...>;
  return Encode(TypeOf<Tuple>(), ValueOf(Tuple(values...)));
}

template <typename T>
std::string Shown(absl::string_view input) {
  const Type& type = TypeOf<std::tuple<T>>();
  return Literal(type.part(0), Decode(type, input).parts[0]);
}

// The saved inputs depend on this list; a new type needs a new one.
using Everything = std::tuple<
    bool, char, int8_t, uint16_t, int, uint64_t, int64_t, float, double, Plain,
    Wide, std::byte, InRange<int, -7, 1000>, InRange<double, -1, 1>,
    OneOf<80, 443>, std::string, std::string_view, Bytes, std::vector<uint8_t>,
    Sized<std::string, 2, 4>, std::vector<std::string>, std::vector<bool>,
    Sized<std::vector<int16_t>, 1, 3>, std::optional<std::optional<int>>,
    std::vector<std::pair<std::string, std::optional<std::vector<int>>>>,
    std::tuple<std::vector<int>>, Tree, std::span<const uint8_t>>;

std::string HostileBytes(Random& random) {
  constexpr char kMarks[] = {'\0', '\1', '\xF5', '\xF6'};
  std::string bytes(random.Below(300), '\0');
  for (char& byte : bytes) {
    byte = random.OneIn(2) ? random.Pick(kMarks) : random.Next();
  }
  return bytes;
}

TEST(EncodingTest, EveryGeneratedValueSurvives) {
  const Type& type = TypeOf<Everything>();
  Random random(1);
  for (int i = 0; i < 3000; ++i) {
    const Value value = Generate(type, random);
    ASSERT_EQ(Decode(type, Encode(type, ThroughCpp<Everything>(value))), value)
        << Literal(type, value);
  }
}

TEST(EncodingTest, AnyBytesDecodeToAValueThatSurvives) {
  const Type& type = TypeOf<Everything>();
  Random random(2);
  for (int i = 0; i < 3000; ++i) {
    const Value value = Decode(type, HostileBytes(random));
    ASSERT_EQ(Decode(type, Encode(type, ThroughCpp<Everything>(value))), value)
        << Literal(type, value);
  }
}

TEST(EncodingTest, EveryShortStringOfMarksSurvivesBeforeAnyByte) {
  using Tuple = std::tuple<std::string, char>;
  std::vector<std::string> texts = {""};
  for (size_t i = 0; texts[i].size() < 6; ++i) {
    for (char next : {'a', '\xF5', '\xF6'}) {
      texts.push_back(texts[i] + next);
      EXPECT_EQ(Decode(TypeOf<Tuple>(), Encoded(texts[i], next)),
                ValueOf(Tuple(texts[i], next)));
    }
  }
}

TEST(EncodingTest, EveryBitPatternDecodesWithinItsBounds) {
  using Tuple = std::tuple<InRange<int16_t, -300, 20>>;
  std::set<int16_t> seen;
  for (int bits = 0; bits <= UINT16_MAX; ++bits) {
    seen.insert(
        Decode(TypeOf<Tuple>(), Encoded<uint16_t>(bits)).parts[0].number);
  }
  EXPECT_EQ(seen.size(), 321u);
  EXPECT_EQ(*seen.begin(), -300);
  EXPECT_EQ(*seen.rbegin(), 20);
  EXPECT_EQ((Shown<InRange<int64_t, INT64_MIN, INT64_MAX>>("\x07")), "7");
  EXPECT_EQ((Shown<InRange<float, 2, 6>>(Encoded(-0.0f))), "4.0f");
  EXPECT_EQ((Shown<Sized<std::string, 2, 3>>("abcdef")), "\"abc\"");
  EXPECT_EQ((Shown<Sized<std::vector<int>, 2>>("")), "{0, 0}");
}

TEST(EncodingTest, TheBytesAreAsDocumented) {
  EXPECT_EQ(Encoded("host"s, uint16_t{0x1F90}, true), "host\xF5\x90\x1F\x01");
  EXPECT_EQ(Encoded(std::vector<int16_t>{1, -2}, std::optional<char>('x')),
            "\x01\x01\x00\x01\xFE\xFF\x00\x01x"s);
  EXPECT_EQ(Encoded("\xF5\xF6z\xF6"s, "\xF5\xF6"s),
            "\xF6\xF5\xF6z\xF6\xF6\xF5\xF5\xF6");
}

TEST(EncodingTest, ATypeThatContainsItselfStaysShallow) {
  const Value value =
      Decode(TypeOf<std::tuple<Tree>>(), std::string(1 << 16, '\1'));
  int depth = 0;
  for (const Value* tree = &value.parts[0]; !tree->parts[1].parts.empty();
       tree = &tree->parts[1].parts[0]) {
    ++depth;
  }
  EXPECT_EQ(depth, kMaxNesting);
}

// Users keep such files in their repositories. They must never change meaning.
TEST(EncodingTest, SavedInputsOfVersion1KeepTheirValues) {
  const Type& type = TypeOf<Everything>();
  for (int i = 0; i < 8; ++i) {
    const std::string path =
        test::SourcePath(absl::StrCat("tests/engine/gtest/saved-v1/", i));
    const Value value = Decode(type, test::ReadWholeFile(path + ".input"));
    std::string lines;
    for (size_t part = 0; part < value.parts.size(); ++part) {
      absl::StrAppend(&lines, Literal(type.part(part), value.parts[part]),
                      "\n");
    }
    EXPECT_EQ(lines, test::ReadWholeFile(path + ".values")) << path;
  }
}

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

TEST(LiteralsTest, DeclarationsFollowTheParameters) {
  const Type& type = TypeOf<std::tuple<std::pair<int, bool>, std::string>>();
  EXPECT_EQ(Declarations("const std::pair<int, bool>& p, std::string&& s", type,
                         Decode(type, "\x03")),
            "  const std::pair<int, bool>& p = {3, false};\n"
            "  std::string s = \"\";\n");
}

// Clang compiles the printed values, and a program prints their tokens.
TEST(LiteralsTest, PastedValuesAreTheSameValues) {
  using Pasted = std::tuple<
      char, int64_t, uint64_t, InRange<double, -9, 9>, Wide, std::string, Bytes,
      std::vector<std::byte>, std::vector<std::vector<std::string>>,
      std::optional<std::optional<int>>, std::optional<std::vector<int>>,
      std::vector<std::pair<std::string, std::optional<std::vector<int>>>>,
      std::tuple<std::vector<int>>, Sized<std::string, 0, 9>>;
  const Type& type = TypeOf<Pasted>();
  constexpr char kParameters[] =
      "char a, int64_t b, uint64_t c, cerebro::InRange<double, -9, 9> d, "
      "Wide e, const std::string& f, cerebro::Bytes g, "
      "std::vector<std::byte> h, std::vector<std::vector<std::string>> i, "
      "std::optional<std::optional<int>> j, std::optional<std::vector<int>> k, "
      "std::vector<std::pair<std::string, std::optional<std::vector<int>>>> l, "
      "std::tuple<std::vector<int>> m, cerebro::Sized<std::string, 0, 9> n";
  std::string source = R"(
      #include <cerebro/internal/codec.h>
      #include <cstdio>
      enum class Wide : int64_t { kBack = -3, kMissing = 404, kFlag = 1LL << 40 };
      void Print(void*, cerebro::internal::Token token) {
        printf("%lu:", token.number);
        if (token.bytes) fwrite(token.bytes, 1, token.number, stdout);
      }
      template <typename... T> void PrintAll(const T&... values) {
        (cerebro::internal::Codec<T>::Write(values, {Print, nullptr}), ...);
      }
      int main() {)";
  std::string expected;
  Random random(3);
  for (int i = 0; i < 30; ++i) {
    const Value value = Generate(type, random);
    absl::StrAppend(&source, "{", Declarations(kParameters, type, value),
                    "PrintAll(a, b, c, d, e, f, g, h, i, j, k, l, m, n);}\n");
    const TokenRow row(type, value);
    const internal::Token* end = row.data();
    Codec<Pasted>::Read(end);
    for (const internal::Token* token = row.data(); token != end; ++token) {
      absl::StrAppend(&expected, token->number, ":");
      if (token->bytes != nullptr) expected.append(token->bytes, token->number);
    }
  }
  const std::string program =
      test::Build({.compiler = "clang++",
                   .text = source + "}",
                   .flags = {"-std=c++17", "-O0", "-g0", "-Werror",
                             "-I" + test::SourcePath("engine/gtest/include")},
                   .links_engine = false});
  EXPECT_EQ(test::RunProcess({{program}}).out, expected);
}

template <typename T, typename Predicate>
std::string Shrunk(const T& start, Predicate fails) {
  const Type& type = TypeOf<std::tuple<T>>();
  const Value least =
      Shrink(type, ValueOf(std::tuple<T>(start)), [&](const Value& candidate) {
        EXPECT_EQ(Decode(type, Encode(type, candidate)), candidate);
        const TokenRow row(type, candidate);
        const internal::Token* next = row.data();
        return fails(Codec<T>::Read(next)) ? Verdict::kSameBug
                                           : Verdict::kNotThatBug;
      });
  return Literal(type.part(0), least.parts[0]);
}

TEST(ShrinkerTest, NumbersStopAtTheEdgeOfTheBug) {
  const auto always = [](const auto&) { return true; };
  EXPECT_EQ(Shrunk(INT_MIN, [](int n) { return n < -41; }), "-42");
  EXPECT_EQ(Shrunk(-999, [](int n) { return n % 2 != 0; }), "1");
  EXPECT_EQ(Shrunk(UINT64_MAX, [](uint64_t n) { return n > 9; }), "10");
  EXPECT_EQ(Shrunk(InRange<int, -90, -5>(-70), always), "-5");
  EXPECT_EQ(Shrunk(InRange<int, 5, 90>(70), always), "5");
  EXPECT_EQ(Shrunk(-3.7e200, [](double x) { return x < -99.5; }), "-100.0");
  EXPECT_EQ(Shrunk(Wide::kFlag, always), "Wide::kBack");
}

TEST(ShrinkerTest, ContainersKeepOnlyWhatTheBugNeeds) {
  EXPECT_EQ(Shrunk("xy:\x80z/w"s,
                   [](const std::string& text) {
                     const size_t colon = text.find(':');
                     return colon > 0 && colon < text.size();
                   }),
            "\"a:\"");
  EXPECT_EQ(Shrunk(std::vector<int>{5, 900, 3, 70, 2},
                   [](const std::vector<int>& numbers) {
                     return !std::is_sorted(numbers.begin(), numbers.end());
                   }),
            "{1, 0}");
  EXPECT_EQ(
      Shrunk(Sized<std::string, 2>("hello"), [](const auto&) { return true; }),
      "\"aa\"");
}

TEST(GeneratorTest, TriesTheLimitsOfATypeEarly) {
  const Type& type = TypeOf<std::tuple<int>>().part(0);
  Random random(1);
  std::set<int> seen;
  for (int i = 0; i < 500; ++i) seen.insert(Generate(type, random).number);
  for (int limit : {INT_MIN, -1, 0, 1, INT_MAX}) {
    EXPECT_TRUE(seen.contains(limit)) << limit;
  }
}

}  // namespace
}  // namespace cerebro::gtest
