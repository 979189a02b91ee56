// Which failures are one bug, and which are not.

#include <cstdint>
#include <ostream>
#include <string>

#include "gmock/gmock.h"
#include "tests/e2e/findings/fixture.h"

namespace cerebro::test {
namespace {

constexpr char kByFirstByte[] = R"(
  if (size && data[0] == 'A') A();
  if (size && data[0] == 'B') B();
  if (size && data[0] == 'C') C();)";

// Defines the three bugs by the macro BUG(n), each on a line of its own.
constexpr char kThreeBugs[] = R"(
NOINLINE void A() { BUG(1); sink = 1; }
NOINLINE void B() { BUG(2); sink = 2; }
NOINLINE void C() { BUG(3); sink = 3; })";

constexpr char kOverflow[] =
    "#define BUG(n) block = (char*)malloc(4 * n); block[4 * n + sink] = 1";
constexpr char kSegv[] = "#define BUG(n) block[n] = 1";
constexpr char kUndefined[] =
    "#define BUG(n) sink = n; sink = sink + INT32_MAX";
constexpr char kThrow[] =
    "#include <stdexcept>\n#define BUG(n) if (!block) throw "
    "std::runtime_error(\"bad\")";

constexpr char kNullCall[] =
    "void (*volatile callback)();\n#define BUG(n) callback()";
constexpr char kUnknownAllocator[] = R"(
NOINLINE void Obtain(int size) { block = (char*)malloc(size); }
#define BUG(n) Obtain(4 * n); block[4 * n + sink] = 1)";
constexpr char kSilentHandler[] = R"(
template <int kDepth> NOINLINE void Die() { Die<kDepth - 1>(); sink = kDepth; }
template <> NOINLINE void Die<0>() { if (!block) abort(); }
#define BUG(n) Die<80>())";
constexpr char kCheck[] = R"(
struct Fatal {
  NOINLINE static void Fail() { if (!block) abort(); }
  NOINLINE void Send() { Fail(); sink = 0; }
  NOINLINE void Flush() { fprintf(stderr, "%s:%d] Check failed: ok\n", __FILE__, line); Send(); sink = 0; }
  NOINLINE ~Fatal() { Flush(); sink = 0; }
  int line;
};
#define BUG(n) Fatal{__LINE__})";
constexpr char kMock[] = R"(
#include <gmock/gmock.h>
struct Mock { MOCK_METHOD(void, Call, ()); };
#define BUG(n) { Mock mock; EXPECT_CALL(mock, Call()); } if (testing::UnitTest::GetInstance()->Failed()) abort())";
constexpr char kForeign[] =
    "extern \"C\" { void BugA(); void BugB(); void BugC(); }\n"
    "#define BUG(n) (n == 1 ? BugA : n == 2 ? BugB : BugC)()";

std::string RustLibrary(const TempDir& folder) {
  folder.Write("bugs.rs", R"(
#[inline(never)] fn none() -> Option<u8> { std::env::var("UNSET_NAME").ok().map(|_| 1) }
#[no_mangle] pub extern "C" fn BugA() { none().unwrap(); }
#[no_mangle] pub extern "C" fn BugB() { none().unwrap(); }
#[no_mangle] pub extern "C" fn BugC() { if none().is_none() { panic!("bad") } }
#[no_mangle] pub extern "C" fn ByTag(tag: u8) {
  assert!(tag != b'A');
  assert!(tag != b'B');
  assert!(tag != b'C');
})");
  const Ended built = RunProcess(
      {{"rustc", "--crate-type=staticlib", "-g", "bugs.rs", "-o", "bugs.a"},
       {},
       folder.path()});
  EXPECT_EQ(built.status, 0) << built;
  return folder.Path("bugs.a");
}

std::string GoLibrary(const TempDir& folder) {
  folder.Write("bugs.go", R"(package main
import "C"
var none []int
var table map[int]int
//export BugA
func BugA() { none[1] = 1 }
//export BugB
func BugB() { none[2] = 1 }
//export BugC
func BugC() { table[1] = 1 }
func main() {}
)");
  const Ended built = RunProcess(
      {{"go", "build", "-buildmode=c-archive", "-o", "bugs.a", "bugs.go"},
       {"GOCACHE=" + folder.Path("cache")},
       folder.path()});
  EXPECT_EQ(built.status, 0) << built;
  return folder.Path("bugs.a");
}

struct Way {
  std::string name;
  std::string bug;
  Words flags;
  Words environment = {};
  std::string (*library)(const TempDir&) = nullptr;
};

void PrintTo(const Way& way, std::ostream* stream) { *stream << way.name; }

class WayTest : public FindingsTest, public testing::WithParamInterface<Way> {};

TEST_P(WayTest, ThreeBugsAreThreeFindings) {
  const Way& way = GetParam();
  Words flags = way.flags;
  if (way.library != nullptr) flags.push_back(way.library(*this));
  const std::string program =
      Program(way.bug + kThreeBugs, kByFirstByte, flags);
  Fill("corpus", {"A", "AA", "B", "BB", "C", "CC"});
  const Ended ended = RunSeeds(program, {}, Join(Defaults(), way.environment));
  EXPECT_EQ(FindingCount(ended), 3) << ended;
  EXPECT_EQ(BugsKept(program), "ABC") << ended;
}

Words Ubsan() { return {"-fsanitize=undefined", "-fno-sanitize-recover=all"}; }

INSTANTIATE_TEST_SUITE_P(
    , WayTest,
    testing::Values(
        Way{"Asan", kOverflow, {kAsan}},
        Way{"LogPath", kOverflow, {kAsan}, {"ASAN_OPTIONS=log_path=report"}},
        Way{"Ubsan", kUndefined, Ubsan()},
        Way{"UbsanWithAsan", kUndefined, Join(Ubsan(), {kAsan})},
        Way{"UbsanLogPath",
            kUndefined,
            Ubsan(),
            {"UBSAN_OPTIONS=log_path=report"}},
        Way{"UbsanTrap",
            kUndefined,
            {"-fsanitize=undefined", "-fsanitize-trap=all"}},
        Way{"Assert",
            "#include <assert.h>\n#define BUG(n) assert(block)",
            {kAsan}},
        Way{"Check", kCheck, {kAsan}},
        Way{"CheckStripped", kCheck, {kAsan, "-s"}},
        Way{"SilentHandler", kSilentHandler, {kAsan}},
        Way{"SilentHandlerStatic", kSilentHandler, {kNoRuntime, "-static"}},
        Way{"Exception", kThrow, {kAsan}},
        Way{"ExceptionStaticLibcxx",
            kThrow,
            {kAsan, "-stdlib=libc++", "-static-libstdc++"}},
        Way{"ExceptionStaticStripped", kThrow, {kNoRuntime, "-static", "-s"}},
        Way{"ExceptionFastUnwinder",
            kThrow,
            {kAsan},
            {"ASAN_OPTIONS=fast_unwind_on_fatal=1:handle_abort=2:symbolize=0"}},

        Way{"NullCall", kNullCall, {kAsan}},
        Way{"NullCallNoRuntime", kNullCall, {kNoRuntime}},

        Way{"UnknownAllocator", kUnknownAllocator, {kAsan}},
        Way{"OwnStackFormat",
            kOverflow,
            {kAsan},
            {"ASAN_OPTIONS=stack_trace_format=%f"}},
        Way{"Gmock", kMock, {"-O0", "-lgmock", "-lgtest"}},
        Way{"Rust", kForeign, {kAsan}, {}, RustLibrary},
        Way{"Go", kForeign, {}, {}, GoLibrary},
        Way{"Static", kSegv, {kNoRuntime, "-static"}},
        Way{"Stripped", kOverflow, {kAsan, "-s"}},
        Way{"StaticStripped", kSegv, {kNoRuntime, "-static", "-s"}}),
    [](const auto& info) { return info.param.name; });

TEST_F(FindingsTest, OneUndersizedBlockIsOneFindingWithAFileForEachPlace) {
  const std::string program = Program(R"(
    char* NewRecord() { return (char*)malloc(8); }
    char* NewName() { return (char*)malloc(20); }
    void A() { NewRecord()[8] = 1; }
    void B() { NewRecord()[9] = 1; }
    void C() { NewName()[20] = 1; })",
                                      kByFirstByte, {kAsan, "-O0"});
  Fill("corpus", {"A", "B", "C"});
  const Ended ended = RunSeeds(program);
  EXPECT_EQ(FindingCount(ended), 2) << ended;
  EXPECT_TRUE(ended.Logged("past a block from NewRecord")) << ended;
  EXPECT_EQ(BugsKept(program), "ABC");
}

TEST_F(FindingsTest, FaultsInOneInlinedFunctionAreToldApartByTheirLines) {
  const std::string program = Program(R"(
    __attribute__((always_inline)) inline void Parse(char tag) {
      if (tag == 'A') block[1] = 1;
      if (tag == 'B') block[2] = 1;
      if (tag == 'C') __builtin_trap();
      if (tag == 'D') __builtin_trap();
    })",
                                      "if (size) Parse(data[0]);", {"-O0"});
  Fill("corpus", {"A", "B", "C", "D"});
  const Ended ended =
      RunSeeds(program, {}, Join(Defaults(), {"UBSAN_OPTIONS=handle_segv=0"}));
  EXPECT_EQ(FindingCount(ended), 4) << ended;
}

TEST_F(FindingsTest, RustPanicsThatUnwindToOneEntryPointAreToldApart) {
  const std::string program =
      Program("extern \"C\" void ByTag(uint8_t);", "if (size) ByTag(data[0]);",
              {RustLibrary(*this)});
  Fill("corpus", {"A", "AA", "B", "BB", "C", "CC"});
  EXPECT_EQ(FindingCount(RunSeeds(program)), 3);
}

TEST_F(FindingsTest, ExceptionsBehindNoexceptAreToldApartByTheirTypes) {
  Fill("corpus", {"A", "B", "C"});
  for (const char* library : {"-stdlib=libstdc++", "-stdlib=libc++"}) {
    const std::string program = Program(
        R"(
      template <int N> struct Error {};
      #define BUG(n) if (!block) throw Error<n>())" +
            std::string(kThreeBugs),
        std::string("[&]() noexcept {") + kByFirstByte + "}();", {library});
    EXPECT_EQ(FindingCount(RunSeeds(program)), 3) << library;
  }
}

TEST_F(FindingsTest, MessagesThatShareAnAbortEachKeepAReproducer) {
  const std::string program = Program("", R"(
    if (size == 0) return 0;
    const char* why = size >= 6 ? "long name" : data[0] == 'A' ? "odd tag" : "no header";
    fprintf(stderr, "fatal: %s at %zu near '%.*s'\n", why, size, (int)size, data);
    abort();)",
                                      {"-O0"});
  Fill("corpus", {"A", "Aaaa", "B", "Bbbb", "Cccccccccccc"});
  RunSeeds(program);
  EXPECT_EQ(BugsKept(program), "ABC");
  Run(program, {"-minimize_crash=1", "-runs=100", "-exact_artifact_path=least",
                "corpus/1004"});
  EXPECT_THAT(Read("least"), SizeIs(6));
}

TEST_F(FindingsTest, ReadsPastTheInputAreNotJoinedByItsBlock) {
  const std::string program =
      Program(R"(
    const uint8_t* volatile end;
    #define BUG(n) sink = *end)" +
                  std::string(kThreeBugs),
              std::string("end = data + size;") + kByFirstByte, {kAsan});
  Fill("corpus", {"A", "B", "C"});
  EXPECT_EQ(FindingCount(RunSeeds(program)), 3);
}

TEST_F(FindingsTest, ABugPlantedInALibraryIsOneFindingWhereverItCrashes) {
  std::string library = ReadWholeFile("/usr/include/stb/stb_image.h");
  const std::string sound =
      "good = (unsigned char *) stbi__malloc_mad3(req_comp, x, y, 0)";
  ASSERT_THAT(library, HasSubstr(sound));
  library.replace(
      library.find(sound), sound.size(),
      "good = (unsigned char *) stbi__malloc(req_comp * x * y - 1)");
  const std::string program = Program(
      "#define STB_IMAGE_IMPLEMENTATION\n#define STBI_ONLY_PNM\n"
      "#define STBI_ONLY_PSD\n" +
          library,
      R"(int x, y, n;
         if (size) free(stbi_load_from_memory(data + 1, size - 1, &x, &y, &n, data[0] % 4 + 1));)",
      {kAsan, "-O0"});
  Fill("corpus", {"1P5 2 1 255 ab", "2P5 2 1 255 ab", "3P5 2 1 255 ab",
                  "0P6 2 1 255 abcdef", "3P6 2 1 255 abcdef"});
  const Ended ended = RunSeeds(program);
  EXPECT_EQ(FindingCount(ended), 1) << ended;
  EXPECT_EQ(BugsKept(program), "01233");
}

TEST_F(FindingsTest, SkippedFramesDoNotTellBugsApartOrJoinThem) {
  const std::string program = Program(R"(
    NOINLINE void Vector_Load() { sink = *block; }
    NOINLINE void Vector_At() { Vector_Load(); sink = 1; }
    NOINLINE void Vector_Get() { Vector_At(); sink = 2; }
    #define BUG(n) Vector_Get())" + std::string(kThreeBugs),
                                      kByFirstByte, {kAsan});
  Fill("corpus", {"A", "B", "C"});
  EXPECT_EQ(FindingCount(RunSeeds(program)), 1);
  EXPECT_EQ(BugsKept(program), "ABC");
  EXPECT_EQ(FindingCount(RunSeeds(program, {"-skip_frames=Other,Vector_"})), 3);
}

std::string TwoUbsanBugs() {
  return Program(R"(
    NOINLINE void Shift(int n) { sink = 1 << n; }
    NOINLINE void Multiply(int n) { sink = n * 0x7ffffff; })",
                 "if (size && data[0] == 'a') size >= 8 ? Multiply(data[0]) : "
                 "Shift(data[0]);",
                 Ubsan());
}

TEST_F(FindingsTest, MinimizingKeepsTheUbsanBug) {
  Write("input", std::string(16, 'a'));
  Run(TwoUbsanBugs(),
      {"-minimize_crash=1", "-runs=100", "-exact_artifact_path=least", "input"},
      Defaults());
  EXPECT_THAT(Read("least"), SizeIs(8));
}

TEST_F(FindingsTest, AKnownBugIsLoggedOnce) {
  Fill("corpus", {"a1", "a2", "a3", "a4"});
  const Ended ended = RunSeeds(TwoUbsanBugs());
  EXPECT_THAT(Matches(ended.log, "runtime error: "), SizeIs(1)) << ended;
}

TEST_F(FindingsTest, EachStoredReportDescribesItsOwnReproducer) {
  Fill("corpus", {std::string(16, 'a')});
  RunSeeds(TwoUbsanBugs(), {"-run_dir=run"});
  Fill("corpus", {"a"});
  RunSeeds(TwoUbsanBugs(), {"-run_dir=run"});
  const Words lines = Lines(Read("run/findings.jsonl"));
  ASSERT_THAT(lines, SizeIs(2));
  EXPECT_THAT(lines[0],
              testing::AllOf(HasSubstr("signed integer overflow"),
                             HasSubstr(Sha1Of(std::string(16, 'a')))));
  EXPECT_THAT(lines[1], testing::AllOf(HasSubstr("shift exponent"),
                                       HasSubstr(Sha1Of("a"))));
}

}  // namespace
}  // namespace cerebro::test
