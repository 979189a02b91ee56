#include <algorithm>
#include <string>
#include <vector>

#include "engine/base/random.h"
#include "engine/structure/envelope.h"
#include "engine/structure/length_finder.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace cerebro {
namespace {

constexpr NumberForm kByte = {NumberForm::kLittleEndian, 1};
constexpr NumberForm kDecimal = {NumberForm::kDecimal, 1};

std::string Edited(Parent input, const Patch& patch,
                   uint32_t least_growing = 0) {
  input.layout.Follow(ApplyPatches({patch}, input.bytes), input.bytes,
                      least_growing);
  return input.bytes;
}

TEST(FieldTest, ReadsWhatItsFormWrites) {
  Random random(1);
  for (int i = 0; i < 2000; ++i) {
    const NumberForm form = {static_cast<NumberForm::Encoding>(i % 10),
                             static_cast<uint8_t>(random.Between(1, 8))};
    const uint64_t value = random.Next() >> random.Below(64);
    const std::string bytes = form.Encode(value);
    if (bytes.empty()) {
      EXPECT_TRUE(form.encoding <= NumberForm::kBigEndian || form.is_tagged());
      EXPECT_NE(value >> 8 * (form.is_tagged() ? 4 : form.size), 0U);
    } else {
      EXPECT_EQ((Field{1, static_cast<uint8_t>(bytes.size()), form}.Read(
                    "." + bytes)),
                value);
    }
  }
  EXPECT_EQ((NumberForm{NumberForm::kVarint, 1}.Encode(300)), "\xAC\x02");
  EXPECT_EQ((NumberForm{NumberForm::kDer, 1}.Encode(128)), "\x81\x80");
  EXPECT_EQ((NumberForm{NumberForm::kDer, 1}.Encode(300)), "\x82\x01\x2C");
  EXPECT_EQ((NumberForm{NumberForm::kCborText, 1}.Encode(23)), "\x77");
  EXPECT_EQ((NumberForm{NumberForm::kCborBytes, 1}.Encode(300)),
            "\x59\x01\x2C");
  EXPECT_EQ((NumberForm{NumberForm::kUpperHex, 4}.Encode(0xAB)), "00AB");
}

Parent Nested() {
  return {
      "\x03\x02"
      "ab.",
      0,
      {{{{1, 1, kByte}, 2, 4}, {{0, 1, kByte}, 1, 4}}, {}}};
}

TEST(LayoutTest, AnEditChangesTheLengthsAroundItAndNoOthers) {
  EXPECT_EQ(Edited(Nested(), {3, 0, "xy"}),
            "\x05\x04"
            "axyb.");
  EXPECT_EQ(Edited(Nested(), {2, 1, ""}),
            "\x02\x01"
            "b.");
  EXPECT_EQ(Edited(Nested(), {0, 0, "x"}), "x" + Nested().bytes);
  EXPECT_EQ(Edited(Nested(), {5, 0, "x"}), Nested().bytes + "x");
  EXPECT_EQ(Edited(Nested(), {3, 2, ""}),
            "\x02\x01"
            "a");
}

TEST(LayoutTest, BytesBehindAPartJoinItOnlyIfItIsLongEnough) {
  EXPECT_EQ(Edited(Nested(), {4, 0, "x"}),
            "\x04\x03"
            "abx.");
  EXPECT_EQ(Edited(Nested(), {4, 0, "x"}, 3),
            "\x04\x02"
            "abx.");
}

TEST(LayoutTest, AnEmptyPartGrowsWithThePartThatItEnds) {
  const Parent input = {
      {1, 0}, 0, {{{{1, 1, kByte}, 2, 2}, {{0, 1, kByte}, 1, 2}}, {}}};
  EXPECT_EQ(Edited(input, {2, 0, "x"}), "\x02\x01x");
}

TEST(LayoutTest, AFieldThatGainsADigitLengthensThePartAroundIt) {
  const Parent input = {
      "8:6:abcdef",
      0,
      {{{{2, 1, kDecimal}, 4, 10}, {{0, 1, kDecimal}, 2, 10}}, {}}};
  EXPECT_EQ(Edited(input, {5, 0, "wxyz"}), "13:10:awxyzbcdef");
}

TEST(LayoutTest, AnOverwrittenFieldIsForgotten) {
  Parent input = Nested();
  input.bytes[1] = 9;
  input.layout.Prune(input.bytes);
  ASSERT_EQ(input.layout.lengths.size(), 1U);
  EXPECT_EQ(input.layout.lengths[0].field.position, 0U);
}

// The format is a length, a version that must be 3, the part, and a mark.
TEST(LengthFinderTest, TellsALengthFromANumberThatOnlyMatters) {
  Parent input = {
      "\x04\x03"
      "abcd!",
      0,
      {}};
  const auto probe = [&](absl::Span<const Patch> patches) {
    std::string bytes = input.bytes;
    Layout layout = input.layout;
    layout.Follow(ApplyPatches(patches, bytes), bytes);
    return bytes[1] == 3 &&
                   bytes.rfind('!') == 2 + static_cast<size_t>(bytes[0])
               ? 0
               : 10;
  };
  ASSERT_EQ(LengthFinder().Find(input, {10, {}, {6}}, probe), 1U);
  EXPECT_EQ(Edited(input, {6, 0, "e"}),
            "\x05\x03"
            "abcde!");
}

TEST(StreamCodecTest, FindsAndOpensEachKindBehindOtherBytes) {
  StreamCodec codec;
  const std::string plain = "again and again and again";
  for (const Stream::Kind kind : {Stream::kRaw, Stream::kZlib, Stream::kGzip}) {
    for (const bool compresses : {false, true}) {
      const std::string head =
          "\xFF\xFF" + std::string(StreamCodec::Header(kind));
      const std::string input =
          head + codec.Write(plain, kind, compresses) + "\xFF";
      const std::vector<Stream> streams =
          codec.Find(input, kind == Stream::kRaw);
      ASSERT_FALSE(streams.empty());
      EXPECT_EQ(streams[0].begin, head.size());
      EXPECT_EQ(streams[0].kind, kind);
      const StreamCodec::Opened opened =
          codec.Open(input, streams[0]).value_or(StreamCodec::Opened());
      EXPECT_EQ(opened.plain, plain);
      EXPECT_EQ(opened.end, input.size() - 1);
    }
  }
}

TEST(StreamCodecTest, LeavesAStreamWithTooMuchTextAlone) {
  StreamCodec codec;
  const std::string plain(StreamCodec::kMaxPlainSize + 1, 'a');
  EXPECT_FALSE(
      codec.Open(codec.Write(plain, Stream::kRaw, true), {0, Stream::kRaw}));
}

TEST(StreamCodecTest, GivesUpOnRawStreamsThatReadMuchAndComeToNothing) {
  StreamCodec codec;
  const auto finds_last = [&](int empty_blocks) {
    std::string input;
    for (int i = 0; i < empty_blocks / 4; ++i)
      input.append("\x02\x08\x20\x80\x00", 5);
    input += "\xFF";
    const size_t begin = input.size();
    input += codec.Write("the only text", Stream::kRaw, true);
    const std::vector<Stream> streams = codec.Find(input, /*finds_raw=*/true);
    return std::any_of(streams.begin(), streams.end(),
                       [&](const Stream& it) { return it.begin == begin; });
  };
  EXPECT_TRUE(finds_last(100));
  EXPECT_FALSE(finds_last(6000));  // Each try reads all the blocks behind it.
}

TEST(EnvelopeTest, RefersNoFurtherBackThanTheHeaderAllows) {
  StreamCodec codec;
  std::string half;
  for (uint32_t i = 0; half.size() < 1000; ++i)
    half += std::to_string(i * i * i);
  const auto size_with = [&](const std::string& header) {
    const Parent outer = {
        header + codec.Write("old", Stream::kZlib, true), 0, {}};
    Parent sealed;
    if (const auto envelope = Envelope::Open(outer, {2, Stream::kZlib}, codec))
      envelope->Seal(half + half, true, 9999, sealed);
    EXPECT_EQ(codec.Open(sealed.bytes, {2, Stream::kZlib})
                  .value_or(StreamCodec::Opened())
                  .plain,
              half + half);
    return sealed.bytes.size();
  };
  // Only the wide window reaches from the second half to the first.
  EXPECT_GT(size_with("\x18\x19"), 1.6 * size_with("\x78\x01"));
  EXPECT_GT(size_with("\x08\x1D"), 1.6 * size_with("\x78\x01"));
}

TEST(PatchTest, OneThatStartsBehindTheEndIsLeftOut) {
  std::string input = "abc";
  const std::vector<Shift> shifts =
      ApplyPatches({{4, 0, "x"}, {2, 9, "yz"}}, input);
  EXPECT_EQ(input, "abyz");
  ASSERT_EQ(shifts.size(), 1U);
  EXPECT_EQ(shifts[0].old_size, 1U);
}

// As in a ZIP file: the text's CRC, the stream's size, the text's size.
TEST(EnvelopeTest, KeepsTheFieldsAboutAStreamRight) {
  StreamCodec codec;
  constexpr NumberForm kWord = {NumberForm::kLittleEndian, 4};
  const auto member = [&](const std::string& plain) {
    const std::string packed = codec.Write(plain, Stream::kRaw, false);
    return kWord.Encode(StreamCodec::Crc32(plain)) +
           kWord.Encode(packed.size()) + kWord.Encode(plain.size()) + packed +
           "end";
  };
  const Parent outer = {member("old"), 0, {{{{4, 4, kWord}, 12, 20}}, {}}};
  Parent sealed;
  if (const auto envelope = Envelope::Open(outer, {12, Stream::kRaw}, codec))
    envelope->Seal("something new", false, 100, sealed);
  EXPECT_EQ(sealed.bytes, member("something new"));
}

}  // namespace
}  // namespace cerebro
