// A library that the system lacks is fetched, and only if it is the right one.

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/support/build.h"
#include "tests/support/process.h"
#include "tests/support/temp_dir.h"

namespace cerebro::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class FetchTest : public testing::Test {
 protected:
  // Returns what CMake complains of, with its line breaks undone.
  std::string Configure(std::vector<std::string> words) const {
    words.insert(words.begin(), {CMAKE, "-S", SourcePath("."), "-B", "my build",
                                 "-DBUILD_TESTING=OFF"});
    std::string log = RunProcess({words, {}, dir_.path()}).log;
    absl::RemoveExtraAsciiWhitespace(&log);
    return absl::StrReplaceAll(log, {{"\n", " "}});
  }

  TempDir dir_;
  const std::string mirror_ = "-DCEREBRO_MIRROR=file://" + dir_.path();
};

TEST_F(FetchTest, AnAbseilThatIsTooOldIsNotUsed) {
  dir_.Write("old/include/absl/base/config.h",
             "#define ABSL_LTS_RELEASE_VERSION 20210324\n");
  EXPECT_THAT(Configure({mirror_, "-DCMAKE_PREFIX_PATH=" + dir_.Path("old")}),
              AllOf(HasSubstr("needs abseil, and cannot fetch"),
                    HasSubstr("apt-get install libabsl-dev")));
}

TEST_F(FetchTest, AFileWithAnotherChecksumIsRefused) {
  dir_.Write("pool/main/u/utfcpp/utfcpp_4.0.5.orig.tar.gz", "something else");
  EXPECT_THAT(Configure({mirror_, "-DCEREBRO_FETCH=utfcpp"}),
              HasSubstr("has the wrong checksum"));
}

TEST_F(FetchTest, DebiansSourceIsBuiltOnceAndUsed) {
  const std::string complaint = Configure({"-DCEREBRO_FETCH=zlib;utfcpp"});
  if (complaint.find("cannot fetch") != std::string::npos)
    GTEST_SKIP() << complaint;
  EXPECT_EQ(complaint, "");
  EXPECT_TRUE(dir_.Has("my build/pinned/zlib/lib/libz.a"));
  EXPECT_THAT(dir_.Read("my build/compile_commands.json"),
              HasSubstr("pinned/utfcpp/include"));
  EXPECT_EQ(Configure({mirror_, "-DCEREBRO_DOWNLOADS=" + dir_.Path("none")}),
            "");
}

}  // namespace
}  // namespace cerebro::test
