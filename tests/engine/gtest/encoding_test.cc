#include <climits>
#include <set>

#include "absl/strings/str_cat.h"
#include "engine/gtest/search/editor.h"
#include "gtest/gtest.h"
#include "tests/engine/gtest/values_fixture.h"
#include "tests/support/build.h"
#include "tests/support/temp_dir.h"

namespace cerebro::gtest {
namespace {

using namespace std::string_literals;  // NOLINT(google-build-using-namespace)

// The saved inputs depend on this list; a new type needs a new one.
using Everything = std::tuple<
    bool, char, int8_t, uint16_t, int, uint64_t, int64_t, float, double, Plain,
    Wide, std::byte, InRange<int, -7, 1000>, InRange<double, -1, 1>,
    OneOf<80, 443>, std::string, std::string_view, Bytes, std::vector<uint8_t>,
    Sized<std::string, 2, 4>, std::vector<std::string>, std::vector<bool>,
    Sized<std::vector<int16_t>, 1, 3>, std::optional<std::optional<int>>,
    std::vector<std::pair<std::string, std::optional<std::vector<int>>>>,
    std::tuple<std::vector<int>>, Tree, std::span<const uint8_t>>;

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
                FromCpp(Tuple(texts[i], next)));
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
      absl::StrAppend(&lines, Literal(*type.parts[part], value.parts[part]),
                      "\n");
    }
    EXPECT_EQ(lines, test::ReadWholeFile(path + ".values")) << path;
  }
}

TEST(GeneratorTest, TriesTheLimitsOfATypeEarly) {
  const Type& type = *TypeOf<std::tuple<int>>().parts[0];
  Random random(1);
  std::set<int> seen;
  for (int i = 0; i < 500; ++i) seen.insert(Generate(type, random).number);
  for (int limit : {INT_MIN, -1, 0, 1, INT_MAX}) {
    EXPECT_TRUE(seen.contains(limit)) << limit;
  }
}

// Sets and maps put their elements in order, so the first pass may change one.
void ExpectSurvival(const Value& value) {
  const Type& type = TypeOf<Samples>();
  ASSERT_EQ(Decode(type, Encode(type, value)), value) << Literal(type, value);
  const Value ordered = ThroughCpp<Samples>(value);
  ASSERT_EQ(ThroughCpp<Samples>(Decode(type, Encode(type, ordered))), ordered)
      << Literal(type, value);
  for (size_t i = 0; i < value.parts.size(); ++i) {
    if (AnyPart(*type.parts[i], [](const Type& it) {
          return it.name().find("set<") != std::string::npos ||
                 it.shape.style == Shape::kMap;
        }))
      continue;
    ASSERT_EQ(ordered.parts[i], value.parts[i]) << type.parts[i]->name();
  }
}

TEST(EncodingTest, EveryOrdinaryTypeSurvives) {
  const Type& type = TypeOf<Samples>();
  Random random(4);
  EditSources sources;
  Value donor;
  for (int i = 0; i < 300 && !HasFailure(); ++i) {
    Value value = Generate(type, random, 200);
    ExpectSurvival(value);
    for (int edits = 0; edits < 5; ++edits)
      EditValue(type, value, donor, sources, random);
    ExpectSurvival(Decode(type, Encode(type, value)));
    ExpectSurvival(Decode(type, HostileBytes(random) + HostileBytes(random)));
  }
}

TEST(EncodingTest, TheBytesOfOtherTypesAreAsDocumented) {
  EXPECT_EQ(Encoded(sample::Point{7, true}, std::array<int8_t, 2>{1, 2}),
            "\x07\0\0\0\x01\x01\x02"s);
  EXPECT_EQ(Encoded(std::variant<bool, int16_t>(int16_t{5}),
                    std::map<char, bool>{{'k', true}}, u"\u00E9"s),
            "\x01\x05\x00\x01k\x01\x00\xC3\xA9"s);
}

TEST(EncodingTest, Version1KeepsItsFewerEnumerators) {
  const std::string magic = Encoded(sample::Status::kMagic);
  EXPECT_EQ(Shown<sample::Status>(magic), "sample::Status::kMagic");
  EXPECT_EQ((Shown<sample::Status, 1>(magic)), "sample::Status::kOk");
  EXPECT_EQ(Shown<sample::Access>("\x03"),
            "sample::Access::kRead | sample::Access::kWrite");
  EXPECT_EQ((Shown<sample::Access, 1>("\x03")), "sample::Access::kRead");
  EXPECT_EQ(Versions(TreeOf<sample::Far>()).lowest(), 2);
  EXPECT_EQ(Versions(TreeOf<Everything>()).lowest(), 1);
  // With no near enumerator, it took any number.
  EXPECT_EQ((Shown<sample::Far, 1>(Encoded(7))), "static_cast<sample::Far>(7)");
}

enum class Size { kByte = 1, kHalf = 2, kWord = 4, kForce32 = INT32_MAX };
enum class Id : uint32_t { kNone = 0x12345678 };

TEST(EncodingTest, SizesAreNoFlagsAndAHandleIsAnyNumber) {
  EXPECT_EQ(Shown<Size>(Encoded(3)), "cerebro::gtest::Size::kByte");
  EXPECT_EQ(Versions(TreeOf<Size>()).lowest(), 1);
  EXPECT_EQ(Shown<Id>(Encoded(3)), "static_cast<cerebro::gtest::Id>(3)");
}

struct Span {
  int first;
  int last;
};

}  // namespace
}  // namespace cerebro::gtest

template <>
struct cerebro::Fuzzable<cerebro::gtest::Span> {
  static gtest::Span Make(gtest::Span raw) {
    return {std::min(raw.first, raw.last), std::max(raw.first, raw.last)};
  }
};
template <>
struct cerebro::Fuzzable<std::set<uint64_t>> {
  static std::set<uint64_t> Make(uint8_t only) { return {only}; }
};

namespace cerebro::gtest {
namespace {

TEST(EncodingTest, AFuzzableWinsOverTheUsualWay) {
  using Tuple = std::tuple<Span, std::set<uint64_t>>;
  Value value = Decode(TypeOf<Tuple>(), Encoded(9, 2, uint8_t{7}));
  const Delivery delivery(TypeOf<Tuple>(), value);
  const auto [span, numbers] = internal::Read<Tuple>(delivery.node());
  EXPECT_EQ(span.first, 2);
  EXPECT_EQ(span.last, 9);
  EXPECT_EQ(numbers, std::set<uint64_t>{7});
}

}  // namespace
}  // namespace cerebro::gtest
