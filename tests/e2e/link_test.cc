// The one archive links, and guides the search, however a target is built.

#include "tests/e2e/fixture.h"

namespace cerebro::test {
namespace {

constexpr char kGuards[] = "-fsanitize-coverage=trace-pc-guard";
constexpr char kNoLink[] = "-fsanitize=fuzzer-no-link";

struct Toolchain {
  std::string name;
  std::string compiler;
  Words flags;
  std::string logged = "INITED";
};

void PrintTo(const Toolchain& toolchain, std::ostream* stream) {
  *stream << toolchain.name;
}

class LinkTest : public FuzzerTest {
 protected:
  // Blind search needs about four billion runs.
  Ended ExpectMazeSolved(const std::string& fuzzer,
                         const Words& environment = {}) {
    Ended run = Run(fuzzer, {"-runs=2000000", "-max_len=8"}, environment);
    EXPECT_TRUE(Ends(run, kCrashExit, {"ERROR: libFuzzer: deadly signal"}));
    EXPECT_TRUE(Saved(run, "crash", "FUZZ"));
    return run;
  }

  static std::string MazeAs(const std::string& name, const Words& flags) {
    return Build({.files = {Harness("maze.c")},
                  .flags = flags,
                  .links_engine = false,
                  .name = name});
  }
};

class ToolchainTest : public LinkTest,
                      public testing::WithParamInterface<Toolchain> {
 protected:
  void SetUp() override {
    if (!HasProgram(GetParam().compiler)) {
      GTEST_SKIP() << GetParam().compiler << " is not installed";
    }
  }
};

class CLinkTest : public ToolchainTest {};

TEST_P(CLinkTest, FindsThePlantedBug) {
  const Ended run = ExpectMazeSolved(
      Build({.compiler = GetParam().compiler,
             .files = {Harness("maze.c"), Harness("maze_entry.c")},
             .flags = GetParam().flags}));
  EXPECT_TRUE(run.Logged(GetParam().logged)) << run;
}

INSTANTIATE_TEST_SUITE_P(
    Each, CLinkTest,
    testing::ValuesIn(std::vector<Toolchain>{
        {"Plain", "clang", CoverageFlags(""), "from the machine code"},
        {"NoRuntime", "clang", CoverageFlags(kBare)},
        {"Static", "clang", Join(CoverageFlags(kBare), {"-static"})},
        {"Asan", "clang", CoverageFlags("address")},
        {"Ubsan", "clang", CoverageFlags("undefined")},
        {"Msan", "clang", CoverageFlags("memory")},
        {"Tsan", "clang", CoverageFlags("thread")},
        {"Lsan", "clang", CoverageFlags("leak")},
        {"Lld", "clang", {kNoLink, "-fuse-ld=lld", "-Wl,--gc-sections"}},
        {"Gold", "clang", {kNoLink, "-fuse-ld=gold", "-Wl,--gc-sections"}},
        {"LldAsan", "clang", Join(CoverageFlags("address"), {"-fuse-ld=lld"})},
        {"StrippedNoPie", "clang", {kNoLink, "-s", "-fno-pie", "-no-pie"}},
        {"Guards", "clang", {kGuards}},
        {"GuardsAsan", "clang", {kGuards, "-fsanitize=address"}},
        {"GuardsWithTable", "clang", {kGuards, "-fsanitize-coverage=pc-table"}},
        {"Flags", "clang", {"-fsanitize-coverage=inline-bool-flag,pc-table"}},
        {"TracePc", "clang", {"-fsanitize-coverage=trace-pc"}},
        {"Entries", "clang", {kNoLink, "-finstrument-functions"}},
        {"GuardsAndEntries", "clang", {kGuards, "-finstrument-functions"}},
        {"OptionalHooks",
         "clang",
         {kNoLink, "-fno-sanitize-link-runtime",
          "-fsanitize-coverage=trace-div,trace-gep,trace-loads,trace-stores"}},
        {"Threads", "clang", {kNoLink, "-DON_THREAD"}},
        {"Gcc", "gcc", {"-O0", "-fsanitize-coverage=trace-pc,trace-cmp"}},
        {"Clang19", "clang-19", CoverageFlags("")},
        {"Clang19Asan", "clang-19", CoverageFlags("address")},
        {"Clang19Ubsan", "clang-19", CoverageFlags("undefined")},
        {"Clang19Msan", "clang-19", CoverageFlags("memory")},
        {"Clang19Tsan", "clang-19", CoverageFlags("thread")},
        {"Clang19Guards", "clang-19", {kGuards}},
        {"Clang19ControlFlow",
         "clang-19",
         {kNoLink, "-fsanitize-coverage=control-flow"},
         "from the control-flow table"}}),
    testing::PrintToStringParamName());

class CxxLinkTest : public ToolchainTest {};

TEST_P(CxxLinkTest, FindsThePlantedBugAndCountsNoFalseEdges) {
  // Unoptimised, the harness has its own copy of every template.
  const std::string fuzzer = Build({.compiler = GetParam().compiler,
                                    .files = {Harness("provider.cc")},
                                    .flags = Join(GetParam().flags, {"-O0"})});
  const Ended idle = Run(fuzzer, {"-runs=3000", "corpus"}, {"IDLE=1"});
  EXPECT_TRUE(Ends(idle, 0, {"DONE   cov: 2 ft: 2 corp: 1/1b"}));

  const Ended run = Run(fuzzer, {"-runs=500000"});
  EXPECT_TRUE(Ends(run, kCrashExit, {"planted", "libFuzzer: deadly signal"}));
  EXPECT_TRUE(Saved(run, "crash", "open"));
}

INSTANTIATE_TEST_SUITE_P(
    Each, CxxLinkTest,
    testing::ValuesIn(std::vector<Toolchain>{
        {"Libstdcxx", "clang++", CoverageFlags("")},
        {"LibstdcxxLldAsan", "clang++",
         Join(CoverageFlags("address"), {"-fuse-ld=lld"})},
        {"Libcxx", "clang++-19", {kNoLink, "-stdlib=libc++"}}}),
    testing::PrintToStringParamName());

TEST_F(LinkTest, GuardsAndCountersMixInOneProgram) {
  ExpectMazeSolved(Build(
      {.files = {Harness("maze_entry.c"), MazeAs("maze.o", {kGuards, "-c"})}}));
}

TEST_F(LinkTest, SharedLibraryGuidesTheSearch) {
  const std::string library = MazeAs("maze.so", {kNoLink, "-shared", "-fPIC"});
  const Ended run =
      ExpectMazeSolved(Build({.files = {Harness("maze_entry.c"), library}}));
  EXPECT_TRUE(run.Logged("Loaded 2 modules")) << run;
}

TEST_F(LinkTest, LibraryThatIsUnloadedAfterEachRunGuidesTheSearch) {
  for (const char* exporter : {"-rdynamic", "-fsanitize=address"}) {
    const std::string fuzzer =
        Build({.files = {Harness("maze_entry.c")},
               .flags = {kNoLink, exporter, "-DIN_PLUGIN"}});
    for (const char* trace : {kNoLink, kGuards}) {
      ExpectMazeSolved(
          fuzzer, {"PLUGIN=" + MazeAs("maze.so", {trace, "-shared", "-fPIC"})});
    }
  }
}

TEST_F(LinkTest, TargetWithoutInstrumentationIsToldWhatToDo) {
  const std::string fuzzer = Build(
      {.files = {Harness("maze.c"), Harness("maze_entry.c")}, .flags = {}});
  EXPECT_TRUE(Ends(Run(fuzzer, {"-runs=100"}), kMistakeExit,
                   {"compile it with -fsanitize=fuzzer-no-link"}));
}

TEST_F(LinkTest, AsanKeepsItsOwnMemcmp) {
  const std::string fuzzer = Build({.text = R"(
    #include <string.h>
    int LLVMFuzzerTestOneInput(const char* data, size_t size) {
      return memcmp(data, "a long enough text", size + 1) == 0;
    })",
                                    .flags = CoverageFlags("address")});
  EXPECT_TRUE(Ends(Run(fuzzer, {Write("input", "a long")}), kSanitizerExit,
                   {"heap-buffer-overflow"}));
}

TEST_F(LinkTest, ArchiveExportsOnlyTheCInterface) {
  const std::string defined =
      RunProcess({{"nm", "-g", "--defined-only", EngineArchive()}}).out;
  const Words symbols = Matches(defined, "^[0-9a-f]+ . (.*)");
  ASSERT_GT(symbols.size(), 30u);
  for (const std::string& symbol : symbols) {
    EXPECT_FALSE(Matches(symbol,
                         "^(main|LLVMFuzzer(Mutate|RunDriver)|CerebroObserve|"
                         "__sanitizer_cov_.*|"
                         "__sanitizer_weak_hook_.*|__sancov_lowest_stack|"
                         "__cyg_profile_func_.*|cerebro_[a-z_]*|"
                         "wcsn?cmp|wmemcmp|"
                         "bcmp|mem(cmp|mem)|strn?(case)?(cmp|str)|"
                         "(m|c|re|aligned_)alloc|posix_memalign)$")
                     .empty())
        << symbol;
  }
  const std::string needed = RunProcess({{"nm", "-u", EngineArchive()}}).out;
  // -detect=alloc throws with the target's own runtime, if it has one.
  EXPECT_EQ(Matches(needed, ". _Z.*"), Words{"w _ZSt17__throw_bad_allocv"});
}

}  // namespace
}  // namespace cerebro::test
