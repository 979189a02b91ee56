// No bug is lost to grouping, to a rebuild or to chance.

#include <algorithm>
#include <filesystem>
#include <random>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "tests/e2e/findings/fixture.h"

namespace cerebro::test {
namespace {

class GroupingTest : public FindingsTest {
 protected:
  // One session of a campaign, on these seeds alone.
  Ended Session(const std::string& program, const Words& seeds,
                const Words& flags = {}) {
    const std::string name = absl::StrCat("session", ++sessions_);
    Fill(name, seeds);
    MakeDir(name + "-found");
    return Run(program,
               Join({"-fail_on=new", "-run_dir=run", "-runs=0",
                     "-artifact_prefix=" + name + "-found/", name},
                    flags),
               Defaults());
  }

  int sessions_ = 0;
};

constexpr char kWrappers[] = R"(
  NOINLINE char* Raw(size_t size) { return block = (char*)malloc(size); }
  NOINLINE char* Retrying(size_t size) { return block = Raw(size); }
  NOINLINE char* Checked(size_t size) { return block = Retrying(size); }
  NOINLINE char* Get(size_t size) { return block = Checked(size); }
)";

std::string TwoLeaks() {
  return Program(std::string(kWrappers) + R"(
    NOINLINE void ReadProfile() { Get(100), block = nullptr; }
    NOINLINE void OpenDevice() { Get(24), block = nullptr; })",
                 R"(
    if (memchr(data, 'P', size)) ReadProfile();
    if (memchr(data, 'D', size)) OpenDevice();)",
                 {kAsan});
}

TEST_F(GroupingTest, ALeakThroughTheWrappersOfAKnownOneIsNew) {
  EXPECT_TRUE(Ends(Session(TwoLeaks(), {"P"}), kCrashExit));
  EXPECT_TRUE(Ends(Session(TwoLeaks(), {"xP"}), 0));
  EXPECT_TRUE(Ends(Session(TwoLeaks(), {"D"}), kCrashExit, {"OpenDevice"}));
  EXPECT_TRUE(Ends(Session(TwoLeaks(), {"PD"}), 0, {"Findings: 2"}));
}

TEST_F(GroupingTest, AKnownLeakDoesNotHideASmallerOneOfTheSameInput) {
  EXPECT_TRUE(Ends(Session(TwoLeaks(), {"P"}), kCrashExit));
  EXPECT_TRUE(Ends(Session(TwoLeaks(), {"PD"}), kCrashExit, {"OpenDevice"}));
}

TEST_F(GroupingTest, TwoHoardsOfMemoryAreTwoFindings) {
  for (const Words& flags : {Words{}, Words{kAsan}}) {
    const std::string program = Program(std::string(kWrappers) + R"(
      NOINLINE void GrowTable() { for (;;) memset(Get(1 << 20), 1, 1 << 20), usleep(500); }
      NOINLINE void GrowQueue() {  // Over before the watcher looks.
        char* blocks[3];
        for (char*& it : blocks) it = (char*)memset(Get(40 << 20), 2, 40 << 20);
        for (char* it : blocks) free(it);
      })",
                                        R"(
      if (size > 0 && data[0] == 'A') GrowTable();
      if (size > 0 && data[0] == 'B') GrowQueue();)",
                                        flags);
    Remove("run");
    const Words limit = {"-rss_limit_mb=100"};
    EXPECT_TRUE(
        Ends(Session(program, {"A"}, limit), kOomExit, {"in GrowTable"}));
    EXPECT_TRUE(Ends(Session(program, {"Again"}, limit), 0));
    EXPECT_TRUE(Ends(Session(program, {"B"}, limit), kOomExit,
                     {"in GrowQueue", "Findings: 2"}));
    EXPECT_THAT(Contents("run/findings"), ElementsAre("A", "B"));
  }
}

TEST_F(GroupingTest, RecursionsThroughOneFunctionAreOneFinding) {
  const std::string program = Program(R"(
    #define FRAME(size) char frame[size]; asm volatile("" : : "r"(frame) : "memory")
    const uint8_t *at, *end;
    void Value();
    NOINLINE void List() { FRAME(3000); Value(); sink = 1; }
    NOINLINE void Map() { FRAME(3500); Value(); sink = 2; }
    NOINLINE void Negate() { FRAME(4000); Value(); sink = 3; }
    NOINLINE void Value() {
      FRAME(60000);
      if (at != end) (*at == '[' ? ++at, List : *at++ == '{' ? Map : Negate)();
      sink = 0;
    }
    NOINLINE void Other() { FRAME(60000); if (sink == 0) Other(); sink = 1; })",
                                      R"(
    at = data, end = data + size;
    if (size == 1 && data[0] == 'O') Other(); else Value();)",
                                      {kAsan});
  std::mt19937 random(1);
  Words seeds = {"O"};
  for (const std::string openers : {"[", "{", "[{", "[-", "{-", "[{-"}) {
    std::generate_n(std::back_inserter(seeds.emplace_back()), 2000,
                    [&] { return openers[random() % openers.size()]; });
  }
  Fill("corpus", seeds);
  const Ended ended = RunSeeds(program);
  EXPECT_EQ(FindingCount(ended), 2) << ended;
  EXPECT_THAT(ended.log, Not(HasSubstr("did not fail again")));
}

TEST_F(GroupingTest, CaughtExceptionsKeepAReproducerForEachPlaceThatThrows) {
  const std::string throwers = R"(
    #include <stdexcept>
    NOINLINE void Header() { throw std::runtime_error("bad input"); }
    NOINLINE void Body() { sink = 1; throw std::runtime_error("bad input"); }
    NOINLINE void Parse(uint8_t c) {
      try {
        if (c == 'A') Header();
        if (c == 'B') Body();
      } catch (...) {
        sink = 2;
        throw;
      }
    })";
  const std::string in_the_block = R"(
    try { if (size > 0) Parse(data[0]); } catch (const std::exception& it) { fputs(it.what(), stderr); abort(); })";
  const std::string afterwards = R"(
    bool failed = false;
    try { if (size > 0) Parse(data[0]); } catch (...) { failed = true; }
    if (failed) abort();)";
  for (const std::string& program :
       {Program(throwers, in_the_block), Program(throwers, afterwards),
        Program(throwers, in_the_block,
                {kAsan, "-stdlib=libc++", "-static-libstdc++"})}) {
    const Sandbox box;
    box.Fill("corpus", {"A", "B", "Again", "Both"});
    const Ended ended =
        box.Run(program, {"-keep_going=1", "-runs=0", "corpus"}, Defaults());
    Words kept;
    for (const std::string& name : box.Artifacts())
      kept.push_back(box.Read(name));
    EXPECT_THAT(kept, testing::UnorderedElementsAre("A", "B")) << ended;
    EXPECT_THAT(ended.log, HasSubstr("was thrown at:"));
  }
}

constexpr char kReaders[] = R"(
  NOINLINE void ReadTrailer(const uint8_t* data, size_t size) { sink = data[size]; }
  NOINLINE void ReadIndex(const uint8_t* data, size_t size) { sink = data[size + 1]; })";
constexpr char kReading[] =
    "if (size == 1) ReadTrailer(data, size), ReadIndex(data, size);";

TEST_F(GroupingTest, AKnownBugStaysKnownWhenItsFunctionIsRenamed) {
  const auto renamed = [](const char* text) {
    return absl::StrReplaceAll(text, {{"ReadTrailer", "ReadFooter"}});
  };
  EXPECT_TRUE(Ends(Session(Program(kReaders, kReading, {kAsan}), {"T"}),
                   kSanitizerExit));
  EXPECT_TRUE(Ends(
      Session(Program(renamed(kReaders), renamed(kReading), {kAsan}), {"T"}), 0,
      {"still fails"}));
}

TEST_F(GroupingTest, ABugBehindAMendedOneIsNew) {
  const std::string mended =
      absl::StrReplaceAll(kReaders, {{"data[size];", "data[0];"}});
  EXPECT_TRUE(Ends(Session(Program(kReaders, kReading, {kAsan}), {"T"}),
                   kSanitizerExit));
  EXPECT_TRUE(Ends(Session(Program(mended, kReading, {kAsan}), {"T"}),
                   kSanitizerExit, {"in ReadIndex"}));
}

TEST_F(GroupingTest, ARebuildInMidRunChangesNoFinding) {
  const std::string parsers = R"(
    inline __attribute__((always_inline)) void Check(int it) { if (sink != it) *(volatile int*)block = it; }
    NOINLINE void ParseHeader() { Check(1); }
    NOINLINE void ParseBody() { Check(2); })";
  const std::string body = R"(
    if (size == 2) rename("new", "fuzzer");
    if (size > 0 && data[0] == 'A') ParseHeader();
    if (size > 0 && data[0] == 'B') ParseBody();)";
  for (const Words& flags : {Words{}, Words{kAsan}}) {
    const Sandbox box;
    std::filesystem::copy(Program(parsers, body, flags), box.Path("fuzzer"));
    std::filesystem::copy(
        Program("void Later() { asm volatile(\".skip 4096\"); }\n" + parsers,
                body, flags),
        box.Path("new"));
    box.Fill("corpus", {"A", "--", "Again", "Body"});
    const Ended ended =
        box.Run("./fuzzer", {"-keep_going=1", "-runs=0", "corpus"}, Defaults());
    ASSERT_FALSE(box.Has("new"));
    EXPECT_EQ(FindingCount(ended), 2) << ended;
    EXPECT_EQ(Matches(ended.log, "^ +#. 0x[0-9a-f]+ in (Parse[A-Za-z]+)"),
              (Words{"ParseHeader", "ParseBody"}))
        << ended;
    EXPECT_THAT(Matches(ended.log, "^  [12]\\. .* SEGV in (Check.*cc:[0-9]+)"),
                SizeIs(2))
        << ended;
  }
}

// Stands for a race: it fails each so many times, counted across processes.
std::string Flaky(int period, const std::string& more = "") {
  return Program(more + R"(
    bool Unlucky(int period) {
      const int file = open("tally", O_WRONLY | O_APPEND | O_CREAT, 0600);
      const bool is_unlucky = write(file, ".", 1) == 1 && lseek(file, 0, SEEK_CUR) % period == 0;
      close(file);
      return is_unlucky;
    })",
                 absl::StrCat("if (memmem(data, size, \"RACE\", 4) && Unlucky(",
                              period, ")) abort();"));
}

TEST_F(GroupingTest, AFlakyBugIsNotFixedByQuietRuns) {
  for (const int period : {3, 200}) {
    Remove("run");
    Write("tally", std::string(period - 1, '.'));
    EXPECT_TRUE(Ends(Session(Flaky(period), {"RACE"}), kCrashExit));
    Remove("tally");
    EXPECT_TRUE(Ends(
        Session(Flaky(period, "int unrelated;"), {"a"}, {"-prune_run_dir=1"}),
        0, {"still fails"}))
        << period;
  }
}

TEST_F(GroupingTest, AFlakyBugIsSaidToBeSo) {
  Write("tally", "..");
  Fill("corpus", {"RACE"});
  EXPECT_TRUE(Ends(Run(Flaky(3), {"-runs=0", "corpus"}), kCrashExit,
                   {"fails only now and then"}));
  EXPECT_THAT(List(".", "sequence-"), IsEmpty());
}

TEST_F(GroupingTest, AFlakyBugIsMinimized) {
  Write("input", std::string(200, ' ') + "RACE" + std::string(200, ' '));
  for (const int period : {3, 40}) {
    Remove("tally");
    EXPECT_TRUE(
        Ends(Run(Flaky(period), {"-minimize_crash=1", "-runs=300",
                                 "-exact_artifact_path=small", "input"}),
             0));
    EXPECT_EQ(Read("small"), "RACE") << period;
  }
}

TEST_F(GroupingTest, HangsThatAreInlinedIntoOneFunctionEachKeepAReproducer) {
  const std::string program =
      Program(R"(
    inline __attribute__((always_inline)) void Skip() { while (sink != 1) {} }
    inline __attribute__((always_inline)) void Seek() { while (block == nullptr) {} })",
              "if (size == 1) Skip();\nif (size == 2) Seek();");
  Fill("corpus", {"a", "bb"});
  EXPECT_TRUE(Ends(RunSeeds(program, {"-timeout=1"}), kTimeoutExit));
  EXPECT_THAT(Artifacts(), SizeIs(2));
}

TEST_F(GroupingTest, AHangIsPlacedInTheFunctionThatItIsNamedFor) {
  const std::string helpers =
      Build({.compiler = "clang++-19",
             .text = R"(
    volatile unsigned sum;
    void Inflate() { for (int i = 0; i < 10000; i++) sum = sum ^ i; }
    void Checksum() { for (int i = 0; i < 10000; i++) sum = sum + i; })",
             .flags = {"-fsanitize=fuzzer-no-link", "-c"},
             .links_engine = false,
             .name = "helpers.o"});
  const std::string ahead =
      "void Inflate(), Checksum();\nNOINLINE void Extract() { while (sink == "
      "0) Inflate(), Checksum(); }";
  const std::string source = Source(ahead, "");
  const auto line =
      1 +
      std::count(source.begin(), source.begin() + source.find("Extract"), '\n');
  ASSERT_TRUE(
      Ends(Session(Program(ahead, "if (size > 0) Extract();", {helpers}), {"H"},
                   {"-timeout=1"}),
           kTimeoutExit));
  const Ended report =
      RunProcess({{REPORTER_PATH, "run", "--markdown"}, {}, path()});
  EXPECT_EQ(LastNumber(report.out, "timeout in Extract.*harness.cc:([0-9]+)"),
            line)
      << report.out;
}

}  // namespace
}  // namespace cerebro::test
