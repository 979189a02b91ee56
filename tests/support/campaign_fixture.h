#ifndef CEREBRO_TESTS_SUPPORT_CAMPAIGN_FIXTURE_H_
#define CEREBRO_TESTS_SUPPORT_CAMPAIGN_FIXTURE_H_

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <utility>
#include <vector>

#include "engine/run_dir/records.h"
#include "tests/support/build.h"
#include "tests/support/process.h"
#include "tests/support/temp_dir.h"

namespace cerebro::test {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::IsSupersetOf;
using ::testing::Not;
using ::testing::SizeIs;
using ::testing::UnorderedElementsAre;
using Words = std::vector<std::string>;

inline std::string ThreeBugs(bool is_one_fixed = false) {
  return Build({.files = {SourcePath("tests/e2e/harnesses/three_bugs.c")},
                .flags = {"-fsanitize=fuzzer-no-link,address",
                          is_one_fixed ? "-DFIXED" : "-UFIXED"}});
}

// Has no bug. Without its checksum it has some dozens of seeds to find.
inline std::string PacketParser(bool skips_checksum = true) {
  return Build(
      {.files = {SourcePath("harness-examples/checksum/packet_parser.c")},
       .flags = {"-fsanitize=fuzzer-no-link",
                 skips_checksum ? "-DSKIP_CHECKSUM" : "-USKIP_CHECKSUM"}});
}

// A harness with that body, which starts on line 2 behind `before`.
inline std::string Harness(const std::string& body,
                           const std::string& before = "") {
  return before +
         "volatile int sink; int LLVMFuzzerTestOneInput(const char* data, "
         "size_t size) {\n" +
         body + "\n  return 0;\n}\n";
}

// Runs programs in a folder of its own, where "run" is the run directory.
class CampaignTest : public ::testing::Test {
 protected:
  Command In(Words words) const {
    return {.arguments = std::move(words),
            .environment = {"TMPDIR=" + dir_.path()},
            .directory = dir_.path()};
  }
  Ended Run(Words words) const { return RunProcess(In(std::move(words))); }

  // Writes the C source NAME.c, and builds the fuzzer NAME from it, with the
  // paths that a user's build has.
  void Compile(const std::string& name, const std::string& text,
               const Words& flags = {}) const {
    dir_.Write(name + ".c", text);
    Words command = {"clang",
                     "-g",
                     "-O1",
                     "-fsanitize=fuzzer-no-link",
                     "-I" + SourcePath("engine/gtest/include"),
                     "-includestdlib.h",
                     name + ".c",
                     EngineArchive(),
                     "-o",
                     name};
    command.insert(command.end(), flags.begin(), flags.end());
    const Ended ended = Run(command);
    EXPECT_EQ(ended.status, 0) << ended;
  }

  void Git(Words words) const {
    words.insert(words.begin(), {"git", "-c", "user.name=test", "-c",
                                 "user.email=test@example.org", "-c",
                                 "protocol.file.allow=always"});
    const Ended ended = Run(words);
    EXPECT_EQ(ended.status, 0) << ended;
  }

  // Writes "change.diff".
  void Diff(const std::string& before, const std::string& after) const {
    EXPECT_EQ(
        Run({"sh", "-c", R"(diff -u "$0" "$1" > change.diff)", before, after})
            .status,
        1);
  }

  template <typename Record>
  std::vector<Record> Records(const std::string& run = "run") const {
    Words problems;
    std::vector<Record> records = ReadRecords<Record>(dir_.Path(run), problems);
    EXPECT_THAT(problems, IsEmpty());
    return records;
  }

  StatsSample LastSample() const {
    Words ignored;
    const auto stats = ReadRecords<StatsSample>(dir_.Path("run"), ignored);
    return stats.empty() ? StatsSample() : stats.back();
  }

  // A run of ThreeBugs() that has met them all, among its seeds.
  Ended RecordThreeBugs() const {
    dir_.Write("bugs/1", "zz");
    dir_.Write("bugs/2", "HEADER");
    dir_.Write("bugs/3", "DEEP");
    dir_.Write("bugs/4", "DEE!");
    return Run(
        {ThreeBugs(), "bugs", "-keep_going=1", "-run_dir=run", "-runs=0"});
  }

  const TempDir dir_;
};

inline size_t Occurrences(const std::string& text, const std::string& part) {
  size_t count = 0;
  for (size_t at = 0; (at = text.find(part, at)) != std::string::npos; ++at) {
    ++count;
  }
  return count;
}

}  // namespace cerebro::test

#endif  // CEREBRO_TESTS_SUPPORT_CAMPAIGN_FIXTURE_H_
