// The archive links, and runs, in other places than an ordinary executable.

#include <map>

#include "absl/base/config.h"
#include "tests/e2e/fixture.h"

namespace cerebro::test {
namespace {

using PortabilityTest = FuzzerTest;

TEST_F(PortabilityTest, FuzzesFromInsideASharedLibrary) {
  if (ABSL_LTS_RELEASE_VERSION > 20230000 &&
      !Matches(RunProcess({{"readelf", "-rW", EngineArchive()}}).out,
               "_TPOFF32|_TLSLE_")
           .empty())
    GTEST_SKIP() << "Configure with -DCEREBRO_FETCH=abseil.";
  const std::string library = Build(
      {.files = {Harness("maze.c"), Harness("maze_entry.c")},
       .text = R"(
         int LLVMFuzzerRunDriver(int*, char***, int (*)());
         int LLVMFuzzerTestOneInput();
         int Fuzz(int count, char** words) {
           return LLVMFuzzerRunDriver(&count, &words, LLVMFuzzerTestOneInput);
         })",
       .flags = Join(CoverageFlags(kBare), {"-shared", "-fPIC", "-Wl,-z,defs"}),
       .name = "library.so"});
  const std::string host = Build({.text = R"(
    #include <dlfcn.h>
    #include <stdlib.h>
    int main(int count, char** words) {
      void* library = dlopen(getenv("LIBRARY"), RTLD_NOW);
      return ((int (*)(int, char**))dlsym(library, "Fuzz"))(count, words);
    })",
                                  .flags = {},
                                  .links_engine = false});
  // Aiming at a line loads libdw.
  for (const char* flag : {"-verbosity=1", "-focus=maze.c"}) {
    const Ended run = Run(host, {"-runs=2000000", "-max_len=8", flag},
                          {"LIBRARY=" + library});
    EXPECT_TRUE(Ends(run, kCrashExit, {"from the machine code"}));
    EXPECT_TRUE(Saved(run, "crash", "FUZZ"));
  }
}

TEST_F(PortabilityTest, WithoutLibdwAFuzzerFuzzesAndSaysWhatAnAimLacks) {
  Write("libraries/libdw.so.1", "no library");
  const Words lacking = {"LD_LIBRARY_PATH=" + Path("libraries")};
  EXPECT_TRUE(Ends(Run(Target(), {"-runs=100", "-run_dir=run"}, lacking), 0));
  EXPECT_TRUE(
      Ends(Run(Target(), {"-runs=100", "-focus_function=IsBug"}, lacking), 0));
  EXPECT_TRUE(Ends(Run(Target(), {"-runs=100", "-focus=target.c"}, lacking),
                   kMistakeExit, {"-focus: ", "libdw1"}));
}

TEST_F(PortabilityTest, AStaticFuzzerSaysThatItCannotLoadLibdw) {
  const std::string fuzzer =
      Build({.files = {Harness("maze.c"), Harness("maze_entry.c")},
             .flags = Join(CoverageFlags(kBare), {"-static"})});
  EXPECT_TRUE(Ends(Run(fuzzer, {"-runs=10", "-focus=maze.c"}), kMistakeExit,
                   {"without -static"}));
}

TEST_F(PortabilityTest, NeedsNoSymbolThatGlibc228Lacks) {
  std::map<std::string, int64_t> first_version;
  const Words path =
      Lines(RunProcess({{"gcc", "-print-file-name=libc.so.6"}}).out);
  for (const std::string& line :
       Matches(RunProcess({{"nm", "-D", "--defined-only", path.at(0)}}).out,
               " ([^ ]+@GLIBC_2\\.[0-9]+)")) {
    const int64_t version = LastNumber(line, "([0-9]+)$");
    int64_t& first =
        first_version.try_emplace(line.substr(0, line.find('@')), version)
            .first->second;
    first = std::min(first, version);
  }
  ASSERT_EQ(first_version["getdents64"], 30);
  const Words needed =
      Matches(RunProcess({{"nm", "-u", EngineArchive()}}).out, " U (.*)");
  ASSERT_GT(needed.size(), 50U);
  for (const std::string& name : needed) {
    // An older glibc has these in libc_nonshared.a.
    if (!Matches(name, "^[fl]?stat(at)?(64)?$").empty()) continue;
    EXPECT_LE(first_version[name], 28) << name;
  }
}

TEST_F(PortabilityTest, ManyWorkersRunUnderAnAddressSpaceLimit) {
  // Each worker must have room for this, too.
  const std::string fuzzer = Build({.text = R"(
    #include <stdlib.h>
    static void* volatile block;
    int LLVMFuzzerTestOneInput(const char* data, size_t size) {
      if (block == NULL && (block = malloc(1 << 30)) == NULL) abort();
      return 0;
    })"});
  for (const std::string gib : {"16", "6", "2"}) {
    EXPECT_TRUE(Ends(
        RunProcess({{"prlimit", "--as=" + std::to_string(std::stol(gib) << 30),
                     fuzzer, "-fork=16", "-runs=160000"},
                    {},
                    path()}),
        0, {"Done 160000 runs"}))
        << gib;
  }
}

}  // namespace
}  // namespace cerebro::test
