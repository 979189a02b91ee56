// Each technique solves its puzzle within a fixed number of runs, and the same
// runs without it do not.

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "engine/structure/stream_codec.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/support/build.h"
#include "tests/support/exit_codes.h"
#include "tests/support/process.h"
#include "tests/support/temp_dir.h"

namespace cerebro::test {
namespace {

struct Puzzle {
  std::string name;
  int runs;
  std::string technique;  // A name for CEREBRO_WITHOUT, or else a flag.
  std::vector<std::string> seeds = {};
  std::string flag_with = "-verbosity=1";
  std::string others = {};  // Techniques that could solve it too, and are off.
  bool is_format = false;   // It is in format_puzzles.cc.
};

void PrintTo(const Puzzle& puzzle, std::ostream* stream) {
  *stream << puzzle.name;
}

Ended Attempt(const Puzzle& puzzle, int seed, const std::string& without) {
  const bool is_flag = without.starts_with("-");
  const TempDir dir;
  dir.MakeDir("corpus");
  for (size_t i = 0; i < puzzle.seeds.size(); ++i) {
    dir.Write(absl::StrCat("corpus/", i), puzzle.seeds[i]);
  }
  const std::string fuzzer =
      puzzle.is_format
          ? Build(
                {.compiler = "clang++",
                 .files = {SourcePath("tests/engine/search/format_puzzles.cc")},
                 .flags = {"-fsanitize=fuzzer-no-link", "-std=c++17", "-lz"}})
          : Build({.files = {SourcePath("tests/engine/search/puzzles.c")}});
  std::vector<std::string> command = absl::StrSplit(puzzle.flag_with, ' ');
  command.insert(command.begin(), {fuzzer, absl::StrCat("-seed=", seed),
                                   absl::StrCat("-runs=", puzzle.runs)});
  command.insert(command.end(), {is_flag ? without : "-verbosity=1", "corpus"});
  return RunProcess(
      {command,
       {"PUZZLE=" + puzzle.name, absl::StrCat("CEREBRO_WITHOUT=", puzzle.others,
                                              ",", is_flag ? "" : without)},
       dir.path()});
}

Puzzle Alone(Puzzle puzzle, std::string others) {
  puzzle.others = std::move(others);
  return puzzle;
}

class PuzzleTest : public ::testing::TestWithParam<Puzzle> {};

// Luck has a part, so most of five seeds decide.
TEST_P(PuzzleTest, IsSolvedWithItsTechniqueAndNotWithout) {
  for (const std::string& without : {std::string(), GetParam().technique}) {
    const int expected = without.empty() ? kCrashExit : 0;
    int lead = 0;
    for (int seed = 1; seed <= 5 && lead < 2; ++seed) {
      const Ended ended = Attempt(GetParam(), seed, without);
      ASSERT_TRUE(ended.Logged("INITED")) << "a seed solves it" << ended;
      lead += ended.status == expected ? 1 : -1;
    }
    EXPECT_GT(lead, 0) << "without '" << without << "'";
  }
}

INSTANTIATE_TEST_SUITE_P(
    , PuzzleTest,
    ::testing::Values(
        Puzzle{"Magic", 5000, "solve"}, Puzzle{"BigEndian", 5000, "solve"},
        Puzzle{"Switch", 5000, "solve"}, Puzzle{"Memcmp", 5000, "solve"},
        Puzzle{"Strcmp", 200, "solve", {std::string(60, 'x')}},
        Puzzle{"Search", 5000, "-use_memmem=0"},
        Puzzle{"Decimal", 5000, "solve", {"12345"}},
        Puzzle{"Joint", 5000, "solve"}, Puzzle{"Checksum", 5000, "solve"},
        Puzzle{"Size", 1000, "solve"}, Puzzle{"ImageWord", 20000, "strings"},
        Puzzle{"ByteLoop", 300000, "byte_loops"},
        Puzzle{"Counter", 1000000, "-use_counters=0", {}, "-use_cmp=0"},
        Puzzle{"Splice", 20000, "-cross_over=0", {"abcdef", "klmnop"}},
        Puzzle{"Brackets", 300000, "text_edits", {"a w b"}, "-reduce_inputs=0"},
        Puzzle{"Haystack", 1000, "colouring", {std::string(4000, '.')}},
        Puzzle{"Yield",
               200000,
               "operator_yield",
               {"abcdefghijklmnopqrstuvwxyz"},
               "-use_cmp=0"}),
    [](const auto& info) { return info.param.name; });

// As in format_puzzles.cc.
uint32_t Hash(const std::string& text) {
  uint32_t hash = 5381;
  for (const char c : text) hash = (hash * 33 + c) ^ hash >> 7;
  return hash;
}

template <typename T>
std::string Bytes(T value) {
  return {reinterpret_cast<const char*>(&value), sizeof(value)};
}

std::string Summed(const std::string& text) { return Bytes(Hash(text)) + text; }

std::string Tagged(std::string text) {
  for (char depth = 1; depth <= 3; ++depth) {
    text.insert(0, {depth, static_cast<char>(text.size())});
    text += static_cast<char>(0xEE - depth);
  }
  return text;
}

std::string Packed(const std::string& text) {
  StreamCodec codec;
  const std::string packed = codec.Write(text, Stream::kRaw, true);
  return Bytes<uint16_t>(packed.size()) + packed + Bytes(Hash(packed));
}

std::string Zlib(const std::string& text) {
  return absl::StrCat(StreamCodec::Header(Stream::kZlib),
                      StreamCodec().Write(text, Stream::kZlib, true));
}

// `text` has an even size.
std::string Balanced(const std::string& text) {
  uint32_t sum = 0x0102;
  for (size_t i = 0; i < text.size(); ++i) sum += text[i] << 8 * (i % 2);
  return "\x02\x01" + Bytes<uint16_t>(UINT16_MAX - sum % UINT16_MAX) + text;
}

std::string Record(char kind) {
  const int size = 70 + 9 * kind;
  return Bytes<uint16_t>(size) + std::string(size, kind) +
         static_cast<char>(kind + 64) + static_cast<char>(kind + 80);
}

std::string Rising(size_t size, int first, int period) {
  std::string bytes;
  for (size_t i = 0; i < size; ++i)
    bytes += static_cast<char>(first + i % period);
  return bytes;
}

std::vector<Puzzle> FormatPuzzles() {
  const std::string plain = "nothing to see here";
  std::vector<Puzzle> puzzles = {
      {"NestedSums", 50000, "checksums", {Summed(Summed(plain))}},
      {"Digest", 100000, "checksums"},
      {"TextSum",
       50000,
       "checksums",
       {absl::StrFormat("%s%04X", plain, Hash(plain) & 0xFFFF)}},
      {"NestedLengths", 200000, "lengths", {Tagged("itm,")}},
      {"DecimalLengths", 200000, "lengths", {"10:7:4:itm,<=>"}},
      {"Offsets",
       200000,
       "lengths",
       {Bytes<uint16_t>(10) + Bytes<uint16_t>(16) + Bytes<uint16_t>(21) +
        "itm,secondthird"}},
      {"Records",
       400000,
       "lengths",
       {Record(1) + Record(2), Record(3) + Record(4)},
       "-keep_seed=1 -use_counters=0"},
      {"Gzip", 50000, "streams"},
      {"AllThree", 50000, "streams", {Packed(Summed(plain))}},
      {"TwoStreams", 20000, "streams", {Zlib(Zlib(plain + plain))}},
      {"ConstantSum", 5000, "checksums", {Balanced(plain + ".")}},
      {"WideningLengths",
       20000,
       "lengths",
       {"\x30\x16\x04\x13" + plain + "\xED\xEE"}},
      {"Varint", 2000, "solve", {"\x05\xFF"}},
      {"Grammar", 200000, "generate"},
      {"WordTable", 30000, "words", {"x.waaa()"}, "-keep_seed=1"},
      {"Shifted", 2000, "indirect_operands", {plain}},
      {"Keystream", 5000, "indirect_operands", {plain}},
      {"Widened", 5000, "indirect_operands"},
      {"ScanFormat", 20000, "strings"},
      {"Keyword", 50000, "strings"},
      {"Wide", 20000, "code_constants", {plain}},
      {"Directive",
       300000,
       "rare_edges",
       {"x",
        std::string(30000, '.') + "\xD1\xD3\xD5\xD7" + std::string(20000, '.')},
       "-reduce_inputs=0 -use_cmp=0"},
      Alone({"LongWord",
             200000,
             "pump",
             {Rising(256, 'w', 2)},
             "-reduce_inputs=0"},
            "climb"),
      {"OnePast", 500000, "climb", {std::string(64, '.')}},
      Alone({"Depth", 20000, "pump", {Rising(21, 0xA0, 7)}, "-len_control=0"},
            "climb"),
      Alone({"Count", 20000, "pump", {Rising(21, 0xA0, 7)}, "-len_control=0"},
            "climb")};
  for (Puzzle& puzzle : puzzles) puzzle.is_format = true;
  return puzzles;
}

INSTANTIATE_TEST_SUITE_P(Formats, PuzzleTest,
                         ::testing::ValuesIn(FormatPuzzles()),
                         [](const auto& info) { return info.param.name; });

// As with libprotobuf-mutator: the input is an encoding, and the harness's
// mutator passes one decoded field at a time to LLVMFuzzerMutate.
constexpr char kFieldMutator[] = R"(
  #include <stdint.h>
  #include <stdlib.h>
  #include <string.h>
  enum { kFields = 24 };
  static const uint64_t kMask = 0x5A5A5A5A5A5A5A5A;
  size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max);
  __attribute__((no_sanitize("coverage"), noinline))
  static uint64_t Field(const uint8_t* data, size_t size, int index) {
    uint64_t field = kMask;
    if (size == 8 * kFields) memcpy(&field, data + 8 * index, 8);
    return (field ^ kMask) * 3;
  }
  size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max, unsigned seed) {
    if (size != 8 * kFields) memset(data, 0x5A, size = 8 * kFields);
    uint64_t field = Field(data, size, seed % kFields);
    LLVMFuzzerMutate((uint8_t*)&field, 8, 8);
    field = field * 0xAAAAAAAAAAAAAAAB ^ kMask;  // The inverse of 3.
    memcpy(data + 8 * (seed % kFields), &field, 8);
    return size;
  }
  __attribute__((optnone, noinline)) int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    if (Field(data, size, 3) != 0x51DE0FF1CE) return 0;
    if (Field(data, size, 11) != 77777777) return 0;
    if (Field(data, size, 20) == 0xD00DFEED8BADF00D) abort();
    return 0;
  })";

TEST(CustomMutatorTest, AWideFieldBehindTwoChecksIsSolvedEachTime) {
  const TempDir dir;
  const auto status = [&](int seed, const std::string& without) {
    return RunProcess({{Build({.text = kFieldMutator}),
                        absl::StrCat("-seed=", seed), "-runs=20000"},
                       {"CEREBRO_WITHOUT=climb," + without},
                       dir.path()})
        .status;
  };
  for (int seed = 1; seed <= 8; ++seed)
    EXPECT_EQ(status(seed, ""), kCrashExit) << seed;
  EXPECT_EQ(status(1, "solve"), 0);
}

TEST(TuningTest, AnUnknownTechniqueIsRefused) {
  const Ended ended = Attempt({"Magic", 1, ""}, 1, "trim,trimm");
  EXPECT_EQ(ended.status, 1);
  EXPECT_TRUE(ended.Logged("no technique is called 'trimm'")) << ended;
}

}  // namespace
}  // namespace cerebro::test
