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

// Runs programs in a folder of its own, where "run" is the run directory.
class CampaignTest : public ::testing::Test {
 protected:
  Command In(Words words) const {
    return {.arguments = std::move(words),
            .environment = {"TMPDIR=" + dir_.path()},
            .directory = dir_.path()};
  }
  Ended Run(Words words) const { return RunProcess(In(std::move(words))); }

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
