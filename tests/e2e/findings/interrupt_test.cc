// An interrupt that comes in the middle of a report.

#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <string>
#include <tuple>

#include "tests/e2e/findings/fixture.h"

namespace cerebro::test {
namespace {

std::string Crasher(bool has_asan) {
  return Program(has_asan ? "NOINLINE void Bug() { block = (char*)malloc(4); "
                            "block[4] = 1; }"
                          : "NOINLINE void Bug() { abort(); }",
                 "if (size > 0 && data[0] == 'b') Bug();",
                 has_asan ? Words{kAsan} : Words{});
}

// With ASan; with -keep_going; to the whole group, as from a terminal.
class InterruptTest
    : public FindingsTest,
      public testing::WithParamInterface<std::tuple<bool, bool, bool>> {
 protected:
  // Its symbolizer writes the file "held", and then waits for the file "go".
  Command HeldFuzzer() const {
    Write("slow/llvm-symbolizer",
          "#!/bin/sh\n: >held\nuntil [ -e go ]; do sleep 0.01; done\n"
          "exec llvm-symbolizer-19 \"$@\"\n");
    const std::string symbolizer = Path("slow/llvm-symbolizer");
    std::filesystem::permissions(symbolizer, std::filesystem::perms::owner_all);
    Fill("corpus", {"bug"});
    return Fuzzer(Crasher(has_asan_),
                  {keeps_going_ ? "-keep_going=1" : "-keep_going=0", "corpus"},
                  Join(Defaults(), {"ASAN_SYMBOLIZER_PATH=" + symbolizer,
                                    "UBSAN_SYMBOLIZER_PATH=" + symbolizer}));
  }

  void Interrupt(const Process& fuzzer) const {
    is_to_group_ ? fuzzer.SignalGroup(SIGINT) : fuzzer.Signal(SIGTERM);
  }

  const bool has_asan_ = std::get<0>(GetParam());
  const bool keeps_going_ = std::get<1>(GetParam());
  const bool is_to_group_ = std::get<2>(GetParam());
};

TEST_P(InterruptTest, LetsTheReportFinish) {
  Process fuzzer(HeldFuzzer());
  ASSERT_TRUE(fuzzer.WaitUntil([&] { return Has("held"); }));
  Interrupt(fuzzer);
  usleep(700'000);  // Longer than a worker with nothing to report is given.
  Write("go", "");
  const Ended ended = fuzzer.Wait();
  const int failure = has_asan_ ? kSanitizerExit : kCrashExit;
  // A signal to the group ends the symbolizer too.
  EXPECT_TRUE(Ends(ended, keeps_going_ ? kInterruptExit : failure,
                   {is_to_group_ ? "#1 0x" : " in Bug()", "SUMMARY: "}));
  EXPECT_TRUE(Saved(ended, "crash", "bug"));
  EXPECT_THAT(Artifacts(), SizeIs(1));
}

INSTANTIATE_TEST_SUITE_P(Any, InterruptTest,
                         testing::Combine(testing::Bool(), testing::Bool(),
                                          testing::Bool()));

using StalledReportTest = InterruptTest;

TEST_P(StalledReportTest, IsCutOffAndItsInputKept) {
  Process fuzzer(HeldFuzzer());
  ASSERT_TRUE(fuzzer.WaitUntil([&] { return Has("held"); }));
  Interrupt(fuzzer);
  const Ended ended = fuzzer.Wait();
  EXPECT_TRUE(Ends(ended, keeps_going_ ? kInterruptExit : kCrashExit));
  EXPECT_TRUE(Saved(ended, "crash", "bug"));
}

INSTANTIATE_TEST_SUITE_P(Asan, StalledReportTest,
                         testing::Combine(testing::Values(true),
                                          testing::Bool(),
                                          testing::Values(false)));

TEST_F(FindingsTest, AnInterruptMakesNoSecondBugOfAKnownOne) {
  // From the second crash on, the report's first line meets a full pipe.
  const std::string program =
      Program(R"(
    #include <pthread.h>
    #include <sys/stat.h>
    int ends[2];
    void* Drain(void*) {
      usleep(50000);
      creat("held", 0600);
      while (access("go", F_OK) != 0) usleep(1000);
      for (char text[4096];;) sink = read(ends[0], text, sizeof(text));
    }
    NOINLINE void Clog() {
      if (open("first", O_CREAT | O_EXCL, 0600) >= 0 || pipe(ends) != 0) return;
      static char filling[1 << 20];
      sink = write(ends[1], filling, fcntl(ends[1], F_GETPIPE_SZ));
      struct stat log, other;
      fstat(STDERR_FILENO, &log);
      for (int copy = 0; copy < 1024; ++copy) {
        if (fstat(copy, &other) == 0 && other.st_ino == log.st_ino) dup2(ends[1], copy);
      }
      pthread_t thread;
      pthread_create(&thread, nullptr, Drain, nullptr);
    })",
              "if (size > 0 && data[0] == 'b') { Clog(); abort(); }");
  Fill("corpus", {"bug", "bug again"});
  Process fuzzer(
      Fuzzer(program, {"-keep_going=1", "-replay_findings=0", "corpus"}));
  ASSERT_TRUE(fuzzer.WaitUntil([&] { return Has("held"); }));
  fuzzer.SignalGroup(SIGINT);
  usleep(100'000);
  Write("go", "");
  const Ended ended = fuzzer.Wait();
  EXPECT_EQ(FindingCount(ended), 1) << ended;
  EXPECT_THAT(Artifacts(), SizeIs(1)) << ended;
}

}  // namespace
}  // namespace cerebro::test
