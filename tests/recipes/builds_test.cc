// The recipes of docs/other-builds.md.

#include <filesystem>

#include "gmock/gmock.h"
#include "tests/e2e/fixture.h"

namespace cerebro::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

class RecipeTest : public FuzzerTest {
 protected:
  void CopyExample(const std::string& name) const {
    std::filesystem::copy(SourcePath("harness-examples/" + name),
                          Path("project"),
                          std::filesystem::copy_options::recursive);
  }

  Ended InProject(const Words& words, Words environment = {}) const {
    environment.push_back("OUT=" + path());
    return RunProcess({words, environment, Path("project"), 280});
  }

  // Blind search would need 2^48 runs.
  void ExpectBugFound(const std::string& message) const {
    const Ended run = Run(Path("fuzzer"), {"-runs=300000"});
    EXPECT_TRUE(Ends(run, kCrashExit, {"Running with Cerebro", message}));
    EXPECT_TRUE(Saved(run, "crash", "RECORD"));
  }
};

TEST_F(RecipeTest, RustWithTheFlagsOfCargoFuzz) {
  CopyExample("rust");
  ASSERT_TRUE(Ends(
      InProject({"./build.sh"}, {"CUSTOM_LIBFUZZER_PATH=" + EngineArchive()}),
      0));
  ExpectBugFound("index out of bounds");
}

TEST_F(RecipeTest, GoAsACArchive) {
  CopyExample("go");
  ASSERT_TRUE(
      Ends(InProject({"./build.sh"}, {"LIB_FUZZING_ENGINE=" + EngineArchive(),
                                      "GOCACHE=" BUILD_ROOT "/go-cache"}),
           0));
  ExpectBugFound("index out of range");
}

TEST_F(RecipeTest, LlvmCovShowsWhatACorpusCovers) {
  const std::string program =
      Build({.files = {Harness("maze.c"), Harness("maze_entry.c")},
             .flags = {"-fprofile-instr-generate", "-fcoverage-mapping"}});
  MakeDir("project");
  const auto lines_missed = [&](const Words& inputs) {
    Fill("corpus", inputs);
    EXPECT_TRUE(Ends(Run(program, {"-runs=0", "corpus"},
                         {"LLVM_PROFILE_FILE=" + Path("project/raw")}),
                     0));
    EXPECT_TRUE(
        Ends(InProject({"llvm-profdata", "merge", "raw", "-o", "merged"}), 0));
    const Ended exported = InProject({"llvm-cov", "export", "-format=lcov",
                                      program, "-instr-profile=merged"});
    return Matches(exported.out, "^DA:[0-9]+,0$").size();
  };
  const size_t by_a_poor_corpus = lines_missed({"a"});
  EXPECT_LT(lines_missed({"a", "FUZ..."}), by_a_poor_corpus);
}

TEST_F(RecipeTest, TheTarballIsABazelRepository) {
  CopyExample("bazel");
  const std::string config = BUILD_ROOT "/CPackConfig.cmake";
  ASSERT_TRUE(Ends(
      InProject({CPACK, "--config", config, "-G", "TGZ", "-B", Path("packed")}),
      0));
  InProject({"tar", "--extract", "--strip-components=1", "--file",
             Path("packed/" + List("packed", "cerebro").at(0)), "-C",
             MakeDir("cerebro")});
  ASSERT_THAT(Read("cerebro/BUILD.bazel"), HasSubstr("cc_import"));
  // Debian's copies of what Bazel would download.
  Words build = {"bazel",
                 "--batch",
                 "--output_user_root=" + Path("output"),
                 "build",
                 "--config=fuzz",
                 "fuzzer",
                 "@cerebro//:fuzz_test"};
  for (const std::string copy :
       {"rules_cc=/usr/share/bazel/rules/cc",
        "rules_java=/usr/share/bazel/rules/java",
        "platforms=/usr/share/bazel/tools/platforms",
        "bazel_skylib=/usr/share/bazel/tools/skylib"}) {
    if (Matches(InProject({"bazel", "--version"}).out, "bazel [56]\\.")
            .empty() ||
        !std::filesystem::exists(copy.substr(copy.find('/')))) {
      GTEST_SKIP() << "It takes Bazel 5 or 6, bazel-platforms, bazel-skylib, "
                      "bazel-rules-cc and bazel-rules-java.";
    }
    build.push_back("--override_repository=" + copy);
  }
  ASSERT_TRUE(Ends(InProject(build), 0));
  EXPECT_THAT(Run(Path("project/bazel-bin/fuzzer"), {"-runs=100000"}).log,
              ContainsRegex("Running with Cerebro.*heap-buffer-overflow"));
}

}  // namespace
}  // namespace cerebro::test
