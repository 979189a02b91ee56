// The files for OSS-Fuzz and FuzzBench, in stand-ins for their surroundings.

#include <sys/utsname.h>

#include <csignal>
#include <filesystem>

#include "tests/e2e/fixture.h"

namespace cerebro::test {
namespace {

class OssFuzzScriptTest : public FuzzerTest {
 protected:
  OssFuzzScriptTest() {
    Write("my src/use-cerebro.sh",
          ReadWholeFile(SourcePath("tools/oss-fuzz/use-cerebro.sh")));
    std::filesystem::copy(EngineArchive(), archive_);
    uname(&system_);
  }

  // Prints what a build would link: for C, C++ and Go, then for Rust.
  Ended Source(const std::string& setting) const {
    return RunProcess(
        {{"bash", "-euc",
          "source 'my src/use-cerebro.sh' >&2; printenv LIB_FUZZING_ENGINE "
          "CUSTOM_LIBFUZZER_PATH"},
         {"LIB_FUZZING_ENGINE=theirs", "CUSTOM_LIBFUZZER_PATH=theirs",
          "FUZZING_ENGINE=libfuzzer",
          std::string("ARCHITECTURE=") + system_.machine, setting},
         path()});
  }

  const std::string archive_ = Path("my src/libcerebro_engine.a");
  utsname system_;
};

TEST_F(OssFuzzScriptTest, TakesLibFuzzersPlaceInFourLanguages) {
  for (const std::string language : {"c", "c++", "go", "rust"}) {
    EXPECT_EQ(Lines(Source("FUZZING_LANGUAGE=" + language).out),
              Words(2, archive_));
  }
}

TEST_F(OssFuzzScriptTest, ReplacesTheCopyThatBuildsLinkByName) {
  const std::string copy = Write("libFuzzingEngine.a", "libFuzzer");
  EXPECT_TRUE(Ends(Source("LIB_FUZZING_ENGINE_DEPRECATED=" + copy), 0));
  EXPECT_TRUE(Read(copy) == Read(archive_));
}

TEST_F(OssFuzzScriptTest, LeavesEveryOtherBuildAlone) {
  const bool is_arm = system_.machine == std::string("aarch64");
  for (const char* setting :
       {"FUZZING_ENGINE=afl", "FUZZING_ENGINE=honggfuzz",
        "FUZZING_ENGINE=centipede", "FUZZING_ENGINE=none", "ARCHITECTURE=i386",
        is_arm ? "ARCHITECTURE=x86_64" : "ARCHITECTURE=aarch64",
        "FUZZING_LANGUAGE=jvm", "FUZZING_LANGUAGE=python"}) {
    const Ended ended = Source(setting);
    EXPECT_TRUE(Ends(ended, 0, {"Cerebro is not used"})) << setting;
    EXPECT_EQ(Lines(ended.out), Words(2, "theirs")) << setting;
  }
}

TEST_F(OssFuzzScriptTest, FailsTheBuildWithoutTheArchive) {
  std::filesystem::remove(archive_);
  EXPECT_TRUE(Ends(Source("FUZZING_LANGUAGE=c"), 1, {"copy it there"}));
}

using FuzzBenchTest = FuzzerTest;

TEST_F(FuzzBenchTest, BuildsABenchmarkAndFuzzesPastItsBug) {
  Write("fuzzers/utils.py", R"(import os, subprocess, sys
def append_flags(name, flags):
    os.environ[name] = " ".join([os.environ.get(name, ""), *flags])
def build_benchmark():
    subprocess.check_call([os.environ["CC"], *os.environ["CFLAGS"].split(),
        *sys.argv[2:], os.environ["FUZZER_LIB"], "-o", "target"])
def get_dictionary_path(target):
    return target + ".dict"
)");
  Write("target.dict", "\"FUZZ\"\n");
  Write("seeds/one", "a seed");
  const std::string script =
      "import sys, fuzzer; fuzzer.ARCHIVE = sys.argv[1];"
      "fuzzer.build(); fuzzer.fuzz('seeds', 'out', './target')";
  Process trial({{"python3", "-Bc", script, EngineArchive(), Harness("maze.c"),
                  Harness("maze_entry.c")},
                 {"PYTHONPATH=" + SourcePath("tools/fuzzbench")},
                 path()});
  EXPECT_TRUE(trial.WaitForLog("Test unit written")) << trial.LogSoFar();
  trial.SignalGroup(SIGTERM);
  // Python ends at once. The fuzzer first settles the files of its findings.
  trial.Wait();
  ASSERT_TRUE(trial.WaitForGroup());
  const std::string log = trial.LogSoFar();
  EXPECT_EQ(LastNumber(log, "Dictionary: ([0-9]+) entries"), 1) << log;
  EXPECT_EQ(LastNumber(log, "^Findings: ([0-9]+)"), 1) << log;
  EXPECT_EQ(List("out/crashes", "crash-").size(), 1U) << log;
  EXPECT_EQ(List("seeds"), Words{"one"});
}

}  // namespace
}  // namespace cerebro::test
