// Under ASan, mutants run on the fast heap, and nothing else changes.
// differential/ has the bugs that it has to see.

#include <string>

#include "tests/e2e/differential/ways.h"
#include "tests/e2e/findings/fixture.h"

namespace cerebro::test {
namespace {

constexpr char kOff[] = "INFO: the fast heap is off: ";
constexpr char kOwnFrame[] = "OnTheFastHeap";

std::string Here(const std::string& name) {
  return SourcePath("tests/e2e/fast_heap/" + name);
}

// It prints an F for each run on the fast heap, in which `is_fast` is true.
std::string Witnessed(const std::string& ahead, const std::string& body,
                      const std::string& compiler = "clang++-19") {
  return Build(
      {.compiler = compiler,
       .text = Source("#include \"" + Here("witness.h") + "\"\n" + ahead,
                      R"(const bool is_fast = IsOnFastHeap(data);
                         sink = write(1, is_fast ? "F" : "p", 1);)" +
                          body),
       .flags = {"-fsanitize=fuzzer-no-link,address", "-std=c++17", "-w"},
       .headers = {Here("witness.h")}});
}

double FastPart(const Ended& run) {
  return static_cast<double>(std::count(run.out.begin(), run.out.end(), 'F')) /
         run.out.size();
}

using FastHeapTest = FindingsTest;

TEST_F(FastHeapTest, ObjectsWhereAsanDoes) {
  for (const std::string compiler : kCompilers) {
    const Ended run =
        Run(Build({.compiler = compiler,
                   .files = {Here("two_heaps.cc")},
                   .flags = {"-fsanitize=fuzzer-no-link,address", "-std=c++17"},
                   .headers = {Here("witness.h")}}),
            {"-runs=2000", "-use_cmp=0", "-detect_leaks=0"});
    EXPECT_TRUE(Ends(run, 0)) << compiler;
    EXPECT_GT(LastNumber(run.log, "^fast blocks: ([0-9]+)"), 10000) << compiler;
  }
}

TEST_F(FastHeapTest, TakesMostMutantsAndNothingElse) {
  const std::string program = Witnessed("", "");
  const double part = FastPart(Run(program, {"-runs=20000"}));
  EXPECT_GT(part, 0.98);
  EXPECT_LT(part, 0.995);
  Fill("corpus", Words(20, "a"));
  EXPECT_EQ(FastPart(Run(program, {"-runs=0", "corpus"})), 0);
  EXPECT_EQ(FastPart(Run(program, {"-runs=20", "corpus/1000"})), 0);
}

TEST_F(FastHeapTest, SaysWhyItIsOff) {
  const auto expect_off = [&](const std::string& program, const Words& flags,
                              const Words& environment,
                              const std::string& why) {
    const Ended run = Run(program, Join({"-runs=500"}, flags), environment);
    EXPECT_TRUE(Ends(run, 0, {kOff + why}));
    EXPECT_EQ(FastPart(run), 0) << why;
  };
  for (const std::string flag :
       {"-fast_heap=0", "-patch_hooks=0", "-replay_findings=0"})
    expect_off(Witnessed("", ""), {flag}, {}, flag);
  for (const auto& [options, why] : {
           std::pair("ASAN_OPTIONS=poison_heap=0", "ASan's options"),
           {"ASAN_OPTIONS=max_free_fill_size=9", "max_free_fill_size"},
           {"ASAN_OPTIONS=halt_on_error=false", "halt_on_error=0"},
           {"LSAN_OPTIONS=suppressions=/dev/null", "LeakSanitizer has"},
       })
    expect_off(Witnessed("", ""), {}, {"SYMBOLIZE=1", options}, why);
  const std::string header = "#include <sanitizer/allocator_interface.h>\n";
  expect_off(
      Witnessed(header, "sink = __sanitizer_get_current_allocated_bytes();"),
      {}, {}, "the target asks");
  expect_off(Witnessed(header, R"(
    static int has_hooks = __sanitizer_install_malloc_and_free_hooks(
        [](const volatile void*, size_t) {}, [](const volatile void*) {});)"),
             {}, {}, "the target has malloc hooks");
  expect_off(Witnessed(R"(asm(".ident \"clang version 99.0.0\"");)", ""), {},
             {}, "it is tested only with");
}

TEST_F(FastHeapTest, KeepsToAsansOptions) {
  const std::string program = Witnessed("", R"(
    block = new char[100];
    if (block[49] != 7 || !__asan_address_is_poisoned(block - 256)) abort();
    free(block);)");
  for (const std::string more :
       {"", ":malloc_context_size=0", ":fast_unwind_on_malloc=0"}) {
    const Ended run =
        Run(program, {"-runs=3000"},
            {"ASAN_OPTIONS=alloc_dealloc_mismatch=0,malloc_fill_byte=7 "
             "redzone=256" +
             more});
    EXPECT_TRUE(Ends(run, 0));
    EXPECT_GT(FastPart(run), 0.9);
  }
}

struct Habit {
  std::string name;
  std::string ahead;
  std::string body;
};

void PrintTo(const Habit& habit, std::ostream* stream) {
  *stream << habit.name;
}

class FastHeapHabitTest : public FindingsTest,
                          public testing::WithParamInterface<Habit> {};

TEST_P(FastHeapHabitTest, GivesNoFinding) {
  for (const std::string compiler : kCompilers) {
    const Ended run =
        Run(Witnessed(GetParam().ahead, GetParam().body, compiler),
            {"-runs=3000", "-rss_limit_mb=600"});
    EXPECT_TRUE(Ends(run, 0)) << compiler;
    EXPECT_GT(FastPart(run), 0.5) << compiler;
  }
}

INSTANTIATE_TEST_SUITE_P(
    , FastHeapHabitTest,
    testing::Values(
        Habit{"BlocksThatOutliveTheirRun", "#include <map>\n#include <string>",
              R"(
          static std::map<int, std::string> cache;
          static int runs;
          for (const auto& [key, text] : cache) if (text != std::string(99, key)) abort();
          ++runs % 3 == 0 ? void(cache.erase(runs % 7)) : void(cache[runs % 7].assign(99, runs % 7));)"},
        Habit{"APointerToAsansHeap", "char** volatile holder;", R"(
          if (is_fast && holder == nullptr) *(holder = new char*) = strdup("kept");)"},
        Habit{"OtherThreadsFree", "#include <thread>", R"(
          char* mine = new char[40];
          std::thread([mine] { delete[] mine; block = new char[50]; }).join();
          delete[] block;)"},
        Habit{"ExcusedLeaks", "#include <sanitizer/lsan_interface.h>", R"(
          if (static int runs; ++runs % 20 != 0) return 0;
          __lsan_ignore_object(block = new char[9]);
          __lsan_disable();
          block = new char[9];
          __lsan_enable();)"},
        Habit{"ComparesOfTextsThatHaveNoEnd", "", R"(
          auto* volatile compare = strcmp;
          auto* volatile compare_some = strncmp;
          memcpy(block = (char*)malloc(3), "ab\xF0", 3);
          if (compare(block, "abc") != 1 || compare("ab", block) != -1 || compare("", "") != 0 ||
              compare_some(block, "ab\xF0z", 3) != 0 || compare_some(block, "az", 9) != -1 ||
              compare_some(block + 3, "a", 0) != 0) abort();
          free(block);)"},
        Habit{"ALibraryThatIsLoadedLate", "#include <dlfcn.h>", R"(
          if (is_fast && dlopen("libz.so.1", RTLD_NOW) == nullptr) abort();)"},
        Habit{"MoreThanItHolds", "", R"(
          static int runs;
          if (++runs % 100 > 1) return 0;
          char* blocks[12];
          for (char*& it : blocks) (it = (char*)malloc((runs % 7 + 1) << 20))[0] = 1;
          for (char* it : blocks) free(block = it);
          free(block = (char*)realloc(malloc(5), 40 << 20));)"},
        Habit{"ItsOwnOperatorNew", R"(
          int live;
          void* operator new(size_t size) { ++live; return (char*)malloc(size + 16) + 16; }
          void operator delete(void* it) noexcept { --live; free((char*)it - 16); }
          void operator delete(void* it, size_t) noexcept { operator delete(it); })",
              R"(
          const int before = live;
          block = new char;
          if (live != before + 1) abort();
          delete block;)"},
        Habit{"ItsOwnMalloc", R"(
          int calls;
          extern "C" void* __interceptor_malloc(size_t);
          extern "C" __attribute__((no_sanitize("address", "coverage")))
          void* malloc(size_t size) { ++calls; return __interceptor_malloc(size); })",
              R"(
          const int before = *(volatile int*)&calls;
          free(block = (char*)malloc(3));
          if (*(volatile int*)&calls != before + 1) abort();)"},
        Habit{"Longjmp", R"(#include <setjmp.h>
          jmp_buf back;
          NOINLINE void Leave(int depth) {
            char frame[33];
            block = frame;
            depth > 0 ? Leave(depth - 1) : longjmp(back, 1);
            sink = frame[0];
          }
          __attribute__((noinline, no_sanitize("address"))) void Check() {
            char stack[8000];
            if (__asan_region_is_poisoned(block = stack, sizeof(stack))) abort();
          })",
              "if (setjmp(back) == 0) Leave(size % 20); else Check();"}),
    testing::PrintToStringParamName());

// With a live block of its size at hand, and in one run only.
TEST_F(FastHeapTest, SeesWhatAnEarlierRunHasFreed) {
  const std::string program = Witnessed("", R"(
    static int runs;
    static char* stale;
    const size_t bytes = atoi(getenv("BYTES"));
    char* const own = block = (char*)malloc(bytes);
    if (is_fast && ++runs == 3000) stale = own;
    if (runs == 3000 + atoi(getenv("LATER"))) sink = stale[0];
    free(own);)");
  for (const std::string bytes : {"24", "500000"}) {
    for (const std::string later : {"2", "10"}) {
      EXPECT_TRUE(Ends(Run(program, {"-runs=4000", "-max_len=1"},
                           {"BYTES=" + bytes, "LATER=" + later}),
                       1, {"heap-use-after-free"}))
          << bytes << " bytes, " << later << " runs later";
    }
  }
}

TEST_F(FastHeapTest, FindsALeakThatHappensOnce) {
  const Ended run = Run(
      Witnessed(
          "NOINLINE void Leak() { block = new char[777]; block = nullptr; }",
          "static int runs; if (is_fast && ++runs == 500) Leak();"),
      {"-runs=2000"}, Defaults());
  EXPECT_NE(run.status, 0);
  EXPECT_THAT(run.log, HasSubstr("Direct leak of 777 byte(s) in 1 object"));
  EXPECT_THAT(run.log, HasSubstr(" in Leak()"));
}

TEST_F(FastHeapTest, ALastErrorThatIsKeptCostsNoPlainRuns) {
  const std::string program = Witnessed("char* volatile last_error;", R"(
    free(last_error);
    last_error = size > 0 && data[0] % 2 ? (char*)malloc(9) : nullptr;)");
  const Ended run = Run(program, {"-runs=20000"}, Defaults());
  EXPECT_TRUE(Ends(run, 0));
  EXPECT_GT(FastPart(run), 0.97);
}

TEST_F(FastHeapTest, KeepsToTheLimitsOnMemory) {
  const std::string program = Witnessed("", R"(
    static int runs;
    if (is_fast && ++runs > 100) {
      for (int i = atoi(getenv("BLOCKS")); i > 0; --i) memset(block = (char*)malloc(1 << 20), 1, 1 << 20);
      usleep(100000);
    })");
  EXPECT_TRUE(
      Ends(Run(program, {"-runs=300", "-malloc_limit_mb=1"}, {"BLOCKS=1"}),
           kOomExit, {"out-of-memory (malloc(1048576))"}));
  EXPECT_TRUE(
      Ends(Run(program, {"-runs=300", "-rss_limit_mb=100", "-detect_leaks=0"},
               {"BLOCKS=120"}),
           kOomExit, {"out-of-memory (used:"}));
}

constexpr char kTwoBugs[] = R"(
  NOINLINE char* Make() { return block = (char*)malloc(20); }
  NOINLINE void Drop(char* it) { free(it); sink = 0; }
  __attribute__((noinline, no_sanitize("coverage"))) void Use(uint8_t what) {
    char* const it = Make();
    if (what == 'O') it[20] = 1;
    Drop(it);
    if (what == 'U') sink = block[0];
  })";

TEST_F(FastHeapTest, AFleetCountsEachBugOnceWithAsansReport) {
  const Ended run = Run(Witnessed(kTwoBugs, "if (size > 0) Use(data[0]);"),
                        {"-keep_going=1", "-runs=30000"}, Defaults());
  EXPECT_EQ(FindingCount(run), 2) << run;
  EXPECT_GT(LastNumber(run.log, "^ +1\\. +crash +([0-9]+)"), 3) << run;
  EXPECT_THAT(run.log, HasSubstr(" in Drop("));
  EXPECT_THAT(run.log, Not(HasSubstr(kOwnFrame)));
}

// On ASan's heap, a large block is fresh from the kernel.
TEST_F(FastHeapTest, AFailureOfItsOwnIsSaidAndItsFileShowsIt) {
  const std::string program = Witnessed("", R"(
    block = (char*)malloc(300000);
    if (size > 0 && block[200000] != 0) block[300000] = 1;
    block[200000] = 1;
    free(block);)");
  for (const std::string flag : {"-max_len=4", "-keep_going=1"}) {
    const Sandbox box;
    const Ended run = box.Run(program, {"-runs=300", flag});
    EXPECT_TRUE(
        Ends(run, 1,
             {"heap-buffer-overflow", "fails only on the engine's fast heap"}));
    ASSERT_THAT(box.Artifacts(), SizeIs(1));
    const std::string file = box.Artifacts()[0];
    EXPECT_THAT(box.Read(file),
                testing::EndsWith("\n#cerebro-trailer 1 fast-heap\n"));
    EXPECT_TRUE(
        Ends(box.Run(program, {file, flag == "-max_len=4" ? flag : "-runs=1"}),
             1, {"heap-buffer-overflow"}));
    EXPECT_TRUE(Ends(box.Run(program, {file, "-fast_heap=0"}), 0));
  }
}

TEST_F(FastHeapTest, TheTargetDoesNotSeeATrailer) {
  Write("corpus/seed", "abc\n#cerebro-trailer 1 fast-heap\n");
  const std::string program =
      Witnessed("", R"(if (memmem(data, size, "-trailer", 8)) abort();)");
  EXPECT_TRUE(Ends(Run(program, {"-runs=3000", "-use_cmp=0", "corpus"}), 0));
}

// The fake stack has room for a megabyte of these frames.
TEST_F(FastHeapTest, AStackThatOverflowsOnlyWithoutTheFakeOneIsNoFinding) {
  const std::string program = Witnessed(R"(
    NOINLINE void Descend(int depth) {
      char frame[30000];
      (block = frame)[0] = 1;
      if (depth > 0) Descend(depth - 1);
      sink = frame[0];
    })",
                                        "if (size > 0) Descend(45);");
  const Ended run =
      RunInShell("ulimit -s 1024; exec \"$@\"", program, {"-runs=300"});
  EXPECT_TRUE(Ends(run, 0, {"from now on all runs have one"}));
  EXPECT_THAT(run.log, Not(HasSubstr("ERROR")));
  EXPECT_THAT(Artifacts(), IsEmpty());
}

}  // namespace
}  // namespace cerebro::test
