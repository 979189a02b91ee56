#include <csignal>
#include <string>

#include "absl/strings/str_cat.h"
#include "engine/report/signature_reader.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace cerebro {
namespace {

using ::testing::ElementsAre;

BugSignature Read(const std::string& output,
                  Ending ending = Ending::kSanitizerReport) {
  Outcome outcome;
  outcome.ending = ending;
  return SignatureOf(outcome, SplitFailure(outcome, output), {});
}

std::string Report(const std::string& kind, const std::string& stack) {
  return absl::StrCat("==1==ERROR: AddressSanitizer: ", kind,
                      " on address 0x1\n", stack,
                      "\nSUMMARY: AddressSanitizer: ", kind, " a.c:1\n");
}

TEST(BugSignatureTest, TakesTheTargetsTopFramesFromTheLastReport) {
  const BugSignature signature =
      Read(Report("SEGV", "    #0 0x1 in Earlier /a.c:1:1\n") +
           Report("stack-buffer-overflow",
                  "    #0 0x1 in __asan_memcpy (/out/f+0x10) (BuildId: 12)\n"
                  "    #1 0x2 in Copy(char*, int) /my src/a.cc:7:3\n"
                  "    #2 0x3 in Read /src/b.c:20:5\n"
                  "    #3 0x4 in Parse /src/b.c:40:5\n"
                  "    #4 0x5 in LLVMFuzzerTestOneInput /src/f.c:3:1\n"));
  EXPECT_EQ(signature.Title(),
            "stack-buffer-overflow in Copy(char*, int) a.cc:7");
  EXPECT_THAT(signature.frames,
              ElementsAre("Copy(char*, int) a.cc:7", "Read", "Parse"));
}

TEST(BugSignatureTest, FramesWithoutNamesCountByTheirOffsets) {
  EXPECT_THAT(
      Read(Report("SEGV",
                  "    #0 0x51  (/out/f+0x10)\n    #1 0x52  (/out/f+0x20)\n"))
          .frames,
      ElementsAre("f+0x10", "f+0x20"));
}

TEST(BugSignatureTest, AStackOverflowIsKnownByWhatRecursNotByWhereItEnds) {
  std::string cycle;
  for (int i = 0; i < 40; ++i)
    cycle += "    #1 0x1 in List /a.c:1:1\n    #2 0x2 in Item /a.c:9:1\n";
  const BugSignature first =
      Read(Report("stack-overflow", "    #0 0x3 in Peek /a.c:5:1\n" + cycle));
  EXPECT_THAT(first.frames, ElementsAre("Item", "List"));
  EXPECT_TRUE(first.IsSameBug(Read(Report("stack-overflow", cycle))));
}

TEST(BugSignatureTest, AHangIsKnownByItsFunctionNotByItsLine) {
  const auto hang = [](int line) {
    return Read(absl::StrCat("==1== ERROR: libFuzzer: timeout after 1 "
                             "seconds\n    #0 0x1 in Spin /a.c:",
                             line, ":1\n"),
                Ending::kTimeout);
  };
  EXPECT_EQ(hang(3).Title(), "timeout in Spin");
  EXPECT_TRUE(hang(3).IsSameBug(hang(4)));
}

TEST(BugSignatureTest, ARaceIsTheSameWhicheverSideComesSecond) {
  const auto race = [](const char* second, const char* first) {
    return Read(absl::StrCat(
        "WARNING: ThreadSanitizer: data race (pid=1)\n  Write of size 4:\n    "
        "#0 ",
        second, " (f+0x1)\n\n  Previous write of size 4:\n    #0 ", first,
        " (f+0x2)\n\nSUMMARY: ThreadSanitizer: data race\n"));
  };
  const BugSignature signature = race("Get /a.c:1:1", "Put /a.c:5:1");
  EXPECT_TRUE(signature.IsSameSite(race("Put /a.c:5:1", "Get /a.c:1:1")));
  EXPECT_FALSE(signature.IsSameBug(race("Get /a.c:1:1", "Wipe /a.c:9:1")));
}

TEST(BugSignatureTest, AWordingHasNoValuesAndNothingOfTheInput) {
  EXPECT_EQ(WordingOf("[12:03] Fatal: key 0x1f is too long (YWJj).\n", ""),
            "Fatal key too long ");
  EXPECT_EQ(WordingOf("unknown key 'colour' in table\n", "{colour}"),
            "unknown key ");
}

TEST(BugSignatureTest, ARustPanicThatCannotUnwindIsKnownByItsFirstPlace) {
  std::string backtrace = "stack backtrace:\n";
  for (int i = 0; i < 100; ++i)
    backtrace += "   1: Run\n             at ./lib.rs:2:1\n";
  const auto panic = [&](const char* place) {
    Outcome outcome;
    outcome.ending = Ending::kDeadlySignal;
    outcome.detail = SIGABRT;
    const std::string output =
        absl::StrCat("thread 'main' panicked at ", place, ":\nbad\n", backtrace,
                     "\nthread 'main' panicked at "
                     "library/core/src/panicking.rs:225:5:\npanic in a "
                     "function that cannot unwind\n",
                     backtrace,
                     "==1== ERROR: libFuzzer: deadly signal\n    #0 0x1 in Run "
                     "/lib.rs:2:1\n");
    return SignatureOf(outcome, SplitFailure(outcome, output), {});
  };
  EXPECT_EQ(panic("src/lib.rs:7:3").cause, "lib.rs:7");
  EXPECT_FALSE(panic("src/lib.rs:7:3").IsSameBug(panic("src/lib.rs:9:3")));
}

}  // namespace
}  // namespace cerebro
