// Builds harness-examples/consumer outside the checkout, in each of the ways
// that Cerebro is delivered. The whole project has to be built first.

#include <filesystem>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/support/build.h"
#include "tests/support/process.h"
#include "tests/support/temp_dir.h"

namespace cerebro::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Not;
using Words = std::vector<std::string>;

class AdoptionTest : public testing::Test {
 protected:
  AdoptionTest() { Copy("harness-examples/consumer", "my project"); }

  void Copy(const std::string& from, const std::string& to) const {
    fs::copy(SourcePath(from), dir_.Path(to), fs::copy_options::recursive);
  }

  Ended Run(const Words& words) const {
    return RunProcess({words, environment_, dir_.path(), 280});
  }

  // Returns the standard output of a command that has to succeed.
  std::string Must(const Words& words) const {
    if (HasFailure()) return "";
    const Ended ended = Run(words);
    EXPECT_EQ(ended.status, 0) << words[0] << "\n" << ended.out << ended;
    return ended.out;
  }

  // Installs, and then moves the prefix.
  std::string Install() const {
    Must({CMAKE, "--install", BUILD_ROOT, "--prefix", dir_.Path("first")});
    fs::rename(dir_.Path("first"), dir_.Path("prefix"));
    return "-DCMAKE_PREFIX_PATH=" + dir_.Path("prefix");
  }

  // Returns the path of the package.
  std::string Pack(const std::string& generator) const {
    Must({CPACK, "--config", std::string(BUILD_ROOT) + "/CPackConfig.cmake",
          "-G", generator, "-B", dir_.Path("packed")});
    const Words names = dir_.List("packed", "cerebro");
    return dir_.Path("packed/" + (names.empty() ? "" : names[0]));
  }

  static Words Configure(Words options) {
    options.insert(options.begin(), {CMAKE, "-S", "my project", "-B", "build"});
    return options;
  }

  void ExpectADiffToBePlaced() const {
    std::string diff = "--- /dev/null\n+++ b/url/url.cc\n";
    const Words lines = absl::StrSplit(
        absl::StripSuffix(dir_.Read("my project/url/url.cc"), "\n"), '\n');
    absl::StrAppend(&diff, "@@ -0,0 +1,", lines.size(), " @@\n");
    for (const std::string& line : lines)
      absl::StrAppend(&diff, "+", line, "\n");
    const Ended aimed =
        Run({dir_.Path("build/url_fuzzer"), "-runs=2000", "-seed=1",
             "-diff=" + dir_.Write("change.diff", diff)});
    EXPECT_THAT(aimed.log,
                testing::ContainsRegex("Changed lines: [1-9][0-9]* ran"))
        << aimed;
  }

  void BuildAndRunBothTargets(const Words& options) const {
    Must(Configure(options));
    Must({CMAKE, "--build", "build"});
    const std::string tested = Must({CTEST, "--test-dir", "build"});
    EXPECT_THAT(tested, HasSubstr("0 tests failed out of 3"));
    for (const Words& command :
         {Words{dir_.Path("build/url_fuzzer"), "-runs=2000", "-seed=1",
                "-print_coverage=1"},
          Words{dir_.Path("build/url_test"), "--fuzz=Url.RoundTrips",
                "-runs=2000", "-seed=1", "-print_coverage=1"}}) {
      const Ended fuzzed = Run(command);
      EXPECT_TRUE(fuzzed.Logged("Done 2000 runs")) << fuzzed;
      EXPECT_TRUE(fuzzed.Logged("url.cc")) << "The library has no coverage.";
    }
    ExpectADiffToBePlaced();
    EXPECT_THAT(Must({"nm", "build/url/liburl.a"}),
                Not(HasSubstr("__sanitizer_cov")));
  }

  void SetProject(const std::string& body) const {
    dir_.Write("my project/CMakeLists.txt",
               "cmake_minimum_required(VERSION 3.20)\nproject(P C CXX)\n"
               "find_package(Cerebro REQUIRED)\n" +
                   body);
  }

  // What CMake says, with its line breaks undone.
  std::string Complaint(const std::string& body, const Words& options) const {
    SetProject(body);
    std::string log = Run(Configure(options)).log;
    absl::RemoveExtraAsciiWhitespace(&log);
    return absl::StrReplaceAll(log, {{"\n", " "}});
  }

  TempDir dir_;
  Words environment_ = {"CEREBRO_FUZZ_RUNS=500"};
};

TEST_F(AdoptionTest, FromAnInstalledPrefixABugFailsCTestUntilItIsFixed) {
  const std::string sound = dir_.Read("my project/url/url.cc");
  dir_.Write("my project/url/url.cc",
             absl::StrReplaceAll(sound, {{"  return host +",
                                          "  if (host == \"gateway.lan\" && "
                                          "port == 1732050) port = 0;\n"
                                          "  return host +"}}));
  const std::string prefix = Install();
  const bool has_analyzer = dir_.Has("prefix/bin/cerebro-analyze");
  Must(Configure({prefix, "-DCMAKE_CXX_COMPILER=clang++",
                  has_analyzer ? "-DWITH_PROFILE=ON" : "-DWITH_PROFILE=OFF",
                  "-DCEREBRO_FUZZ_FLAGS=-runs=100"}));
  Must({CMAKE, "--build", "build"});
  environment_ = {"CEREBRO_FUZZ_RUNS=0"};
  Must({CTEST, "--test-dir", "build"});

  const Ended fuzzed =
      Run({CMAKE, "--build", "build", "-t", "url_fuzzer.fuzz"});
  EXPECT_TRUE(fuzzed.Logged("Dictionary: 2 entries")) << fuzzed;
  EXPECT_TRUE(fuzzed.Logged("Done 100 runs"));
  EXPECT_EQ(fuzzed.Logged("from a profile"), has_analyzer);
  ExpectADiffToBePlaced();

  Must(Configure({"-DCEREBRO_FUZZ_FLAGS=-seed=1;-runs=1000000"}));
  const Ended all = Run({CMAKE, "--build", "build", "-t", "url_test.fuzz"});
  EXPECT_NE(all.status, 0);
  EXPECT_THAT(all.out,
              HasSubstr("host = \"gateway.lan\";\n  int port = 1732050;\n"));
  EXPECT_THAT(dir_.Read("build/url_test.fuzz.xml"),
              HasSubstr("failures=\"1\""));
  EXPECT_THAT(Run({CTEST, "--test-dir", "build"}).out,
              HasSubstr("Url.RoundTrips (Failed)"));

  dir_.Write("my project/url/url.cc", sound);
  Must(Configure({"-DCEREBRO_CI_FLAGS=-seed=1;-runs=500"}));
  Must({CMAKE, "--build", "build"});
  Must({CTEST, "--test-dir", "build"});

  Must({CMAKE, "--build", "build", "-t", "cerebro.ci"});
  EXPECT_THAT(dir_.Read("build/cerebro-out/summary.md"),
              ::testing::AllOf(HasSubstr("fuzzer | passed"),
                               HasSubstr("Url.RoundTrips | passed")));
}

TEST_F(AdoptionTest,
       TheInstallHasALicenceAndAVersionForEachLibraryAndNoneIsTheLgpl) {
  Install();
  const std::string folder = "prefix/share/doc/cerebro/licenses/";
  Words files = {"VERSIONS"};
  for (const absl::string_view line : absl::StrSplit(
           dir_.Read(folder + "VERSIONS"), '\n', absl::SkipEmpty())) {
    EXPECT_THAT(std::string(line), testing::ContainsRegex(" [0-9]"));
    files.push_back(absl::StrCat(line.substr(0, line.find(' ')), ".txt"));
  }
  EXPECT_THAT(dir_.List(folder), testing::UnorderedElementsAreArray(files));
  EXPECT_THAT(dir_.Read(folder + "abseil.txt"), HasSubstr("Apache License"));
  for (const char* file :
       {"lib/libcerebro_engine.a", "lib/libcerebro_fuzz_test.a",
        "bin/cerebro-report"}) {
    const std::string bytes = dir_.Read(absl::StrCat("prefix/", file));
    // What libdw, libelf and libiberty would have left in it.
    for (const char* trace :
         {"gnu_debugaltlink", "elf_begin", "dwarf_begin", "rust-demangle"})
      EXPECT_EQ(bytes.find(trace), std::string::npos) << file << " " << trace;
  }
}

TEST_F(AdoptionTest, FromTheDebianPackage) {
  if (!HasProgram("dpkg-shlibdeps")) GTEST_SKIP() << "Install dpkg-dev.";
  const std::string package = Pack("DEB");
  EXPECT_THAT(Must({"dpkg-deb", "--field", package, "Depends"}),
              HasSubstr("libc6"));
  Must({"dpkg-deb", "--extract", package, "root"});
  const std::string version = Must({"dpkg-deb", "--field", package, "Version"});
  for (const std::string& tool : dir_.List("root/usr/bin")) {
    EXPECT_THAT(Must({dir_.Path("root/usr/bin/" + tool), "--version"}),
                HasSubstr(tool + " " + version.substr(0, version.find('\n'))));
  }
  BuildAndRunBothTargets({"-DCMAKE_PREFIX_PATH=" + dir_.Path("root/usr"),
                          "-DCMAKE_CXX_COMPILER=g++",
                          "-DCMAKE_BUILD_TYPE=Debug"});
}

TEST_F(AdoptionTest, FromTheTarballWithoutCMake) {
  Must({"tar", "--extract", "--strip-components=1", "--file", Pack("TGZ"), "-C",
        dir_.MakeDir("opt")});
  environment_.push_back("PKG_CONFIG_PATH=" + dir_.Path("opt/lib/pkgconfig"));
  const auto build = [&](Words words, const Words& packages) {
    words.insert(words.end(), {"-std=c++17", "-Imy project/url",
                               "my project/url/url.cc", "-o", "program"});
    for (const std::string& package : packages) {
      const Words flags =
          absl::StrSplit(Must({"pkg-config", "--cflags", "--libs", package}),
                         absl::ByAnyChar(" \n"), absl::SkipEmpty());
      words.insert(words.end(), flags.begin(), flags.end());
    }
    Must(words);
  };
  const std::string wrapper = dir_.Path("opt/bin/cerebro-c++");
  const std::string program = dir_.Path("program");

  build({wrapper, "-fsanitize=fuzzer", "my project/url_fuzzer.cc"}, {});
  EXPECT_TRUE(Run({program, "-runs=100"}).Logged("Program model"));
  build({"clang++", "-fsanitize=fuzzer-no-link", "my project/url_fuzzer.cc"},
        {"cerebro"});
  EXPECT_TRUE(Run({program, "-runs=100"}).Logged("Program model"));
  build({wrapper, "my project/url_test.cc"},
        {"cerebro-fuzz-test", "gtest_main"});
  Must({program, "--fuzz=Url.RoundTrips", "-runs=100"});
  EXPECT_TRUE(dir_.Has("my project/fuzz-data/Url.RoundTrips/corpus-v1"));
}

TEST_F(AdoptionTest, UnderMesonSavedInputsLieBesideTheSource) {
  Install();
  environment_.insert(
      environment_.end(),
      {"PKG_CONFIG_PATH=" + dir_.Path("prefix/lib/pkgconfig"), "CXX=clang++"});
  Must({"meson", "setup", "out/of/sight", "my project"});
  Must({"meson", "compile", "-C", "out/of/sight"});
  Must({"meson", "test", "-C", "out/of/sight"});
  Must({dir_.Path("out/of/sight/url_test"), "--fuzz=Url.RoundTrips",
        "-runs=100"});
  EXPECT_TRUE(dir_.Has("my project/fuzz-data/Url.RoundTrips/corpus-v1"));
  EXPECT_TRUE(Run({dir_.Path("out/of/sight/url_fuzzer"), "-runs=100"})
                  .Logged("Done 100 runs"));
}

TEST_F(AdoptionTest, ALibraryThatIsLinkedWithNoCoverageGetsAWarning) {
  const Words options = {Install()};
  const std::string start =
      "add_subdirectory(url)\ncerebro_add_fuzz_test(t url_test.cc SANITIZERS "
      "none";
  const std::string link = ")\ntarget_link_libraries(t PRIVATE url)\n";
  EXPECT_THAT(Complaint(start + link, options),
              HasSubstr("t links url with no instrumentation"));
  EXPECT_EQ(Complaint(start + " INSTRUMENT url)", options), "");
  EXPECT_EQ(Complaint(start + link +
                          "set_property(TARGET url PROPERTY "
                          "CEREBRO_UNINSTRUMENTED ON)",
                      options),
            "");
}

TEST_F(AdoptionTest, SourcesInsideGeneratorExpressionsAreCopied) {
  for (const char* name : {"two.cc", "three.cc", "four.cc"})
    dir_.Write(absl::StrCat("my project/url/", name), "");
  dir_.Write("my project/url/CMakeLists.txt",
             "add_library(url url.cc $<$<BOOL:ON>:two.cc three.cc>\n"
             "            $<IF:$<BOOL:two.cc>,four.cc,absent.cc>)\n");
  EXPECT_EQ(Complaint("add_subdirectory(url)\n"
                      "cerebro_add_fuzz_test(t url_test.cc SANITIZERS none "
                      "INSTRUMENT url FUZZTEST_API)",
                      {Install()}),
            "");
}

TEST_F(AdoptionTest, AProjectThatFetchesFuzzTestBuildsUnchanged) {
  Install();
  dir_.Write("my project/CMakeLists.txt",
             R"(cmake_minimum_required(VERSION 3.20)
project(P CXX)
include(FetchContent)
FetchContent_Declare(fuzztest GIT_REPOSITORY nowhere)
FetchContent_MakeAvailable(fuzztest)
fuzztest_setup_fuzzing_flags()
add_executable(t t.cc)
target_link_libraries(t PRIVATE gtest)
link_fuzztest(t))");
  dir_.Write("my project/t.cc", R"(#include "fuzztest/fuzztest.h"
void Reads(std::optional<int> number) { EXPECT_EQ(*number, *number); }
FUZZ_TEST(Optional, Reads);)");
  Must(Configure({"-DCMAKE_CXX_COMPILER=g++", "-DFUZZTEST_FUZZING_MODE=on",
                  "-DFETCHCONTENT_SOURCE_DIR_FUZZTEST=" +
                      dir_.Path("prefix/lib/cmake/Cerebro/fuzztest")}));
  Must({CMAKE, "--build", "build"});
  // Only the standard library's assertions see that bug.
  EXPECT_THAT(Run({dir_.Path("build/t"), "--fuzz=Reads", "-runs=100"}).out,
              HasSubstr("argument1 = std::nullopt;"));
  environment_.push_back("PKG_CONFIG_PATH=" +
                         dir_.Path("prefix/lib/pkgconfig"));
  EXPECT_THAT(Must({"pkg-config", "--cflags", "cerebro-fuzztest-api"}),
              HasSubstr("include/cerebro/fuzztest-api"));
}

TEST_F(AdoptionTest, FromAGitUrlTheProjectsFlagsStayOutOfTheEngine) {
  // The sources as they are now, committed or not.
  dir_.MakeDir("repository");
  for (const fs::directory_entry& entry :
       fs::directory_iterator(SourcePath("."))) {
    const std::string name = entry.path().filename();
    if (name[0] != '.' && !name.starts_with("build") &&
        !fs::exists(entry.path() / "CMakeCache.txt")) {
      Copy(name, "repository/" + name);
    }
  }
  Must({"git", "init", "--initial-branch=main", "repository"});
  Must({"git", "-C", "repository", "add", "."});
  Must({"git", "-C", "repository", "-c", "user.name=test", "-c",
        "user.email=test@localhost", "-c", "commit.gpgsign=false", "commit",
        "--no-verify", "--message=Copy"});
  environment_.insert(
      environment_.end(),
      {std::string("REUSE_FROM=") + BUILD_ROOT,
       "REUSE_LOG=" + dir_.Path("commands"), "CXXFLAGS=-DTHE_PROJECTS_FLAG"});

  BuildAndRunBothTargets({"-DCEREBRO_GIT_URL=file://" + dir_.Path("repository"),
                          "-DCMAKE_CXX_COMPILER=clang++",
                          "-DCMAKE_BUILD_TYPE=Debug",
                          "-DCMAKE_CXX_COMPILER_LAUNCHER=" +
                              SourcePath("tests/cmake/reuse-objects")});

  const std::string commands = dir_.Read("commands");
  EXPECT_THAT(commands, HasSubstr("-O3"));
  EXPECT_THAT(commands, Not(HasSubstr("THE_PROJECTS_FLAG")));
  EXPECT_THAT(dir_.Read("build/CMakeCache.txt"), Not(HasSubstr("libabsl")));
}

TEST_F(AdoptionTest, CopiesFollowALibrarysSettingsAndDependencies) {
  dir_.Write("my project/lib/CMakeLists.txt", R"(
      find_package(Threads REQUIRED)
      add_definitions(-DOF_DIRECTORY)
      add_library(parts OBJECT part.c)
      add_custom_command(OUTPUT made.c COMMAND ${CMAKE_COMMAND} -E copy
                         ${CMAKE_CURRENT_SOURCE_DIR}/made.in made.c)
      add_library(inner STATIC made.c $<TARGET_OBJECTS:parts>)
      add_library(between INTERFACE)
      target_link_libraries(between INTERFACE inner)
      add_library(outer SHARED outer.c)
      add_library(my::outer ALIAS outer)
      set_source_files_properties(outer.c PROPERTIES COMPILE_DEFINITIONS OF_FILE)
      target_compile_definitions(outer PRIVATE OF_TARGET PUBLIC OF_USERS)
      target_link_libraries(outer PRIVATE between Threads::Threads))");
  dir_.Write("my project/lib/part.c", R"(
      void Part(int key) { if (key == 0x5EC2E7) __builtin_trap(); })");
  dir_.Write("my project/lib/made.in", R"(
      void Part(int); void Made(int key) { Part(key); })");
  dir_.Write("my project/lib/outer.c", R"(
      void Made(int);
      void Outer(int key) { Made(key * OF_DIRECTORY * OF_FILE * OF_TARGET); })");
  dir_.Write("my project/f.c", R"(
      void Outer(int);
      int LLVMFuzzerTestOneInput(const int* data, unsigned long size) {
        if (size >= sizeof(int) * OF_USERS) Outer(*data);
        return 0;
      })");
  SetProject(R"(
      enable_testing()
      add_subdirectory(lib)
      cerebro_add_fuzzer(f f.c INSTRUMENT my::outer SANITIZERS none))");
  Must(Configure({Install(), "-DCEREBRO_FUZZ_FLAGS=-runs=100000;-seed=1"}));
  Must({CMAKE, "--build", "build", "-t", "f"});
  Must({CTEST, "--test-dir", "build"});

  EXPECT_TRUE(
      Run({CMAKE, "--build", "build", "-t", "f.fuzz"}).Logged("deadly signal"));
  EXPECT_THAT(Run({CTEST, "--test-dir", "build"}).out,
              HasSubstr("f.regression (Failed)"));
}

TEST_F(AdoptionTest, MistakesAreExplainedAtConfigureTime) {
  const std::string compiler = dir_.Write(
      "old-c++",
      "#!/bin/sh\n"
      "[ -e \"$0.is-old\" ] && case \"$*\" in *-fsanitize*) exit 1;; "
      "esac\nexec g++ \"$@\"\n");
  fs::permissions(compiler, fs::perms::owner_all);
  const Words options = {Install(), "-DCMAKE_CXX_COMPILER=" + compiler};
  const auto says = [&](const std::string& call, const std::string& text) {
    EXPECT_THAT(Complaint(call, options), HasSubstr(text));
  };
  dir_.Write("old-c++.is-old", "");
  says("cerebro_add_fuzzer(f url_fuzzer.cc)", "cannot instrument code");
  says("cerebro_add_fuzz_test(t url_test.cc)", "Until then it replays");
  dir_.Remove("old-c++.is-old");
  says("cerebro_add_fuzzer(f url_fuzzer.cc SANITIZERS adress)",
       "cannot build with -fsanitize=adress");
  says("cerebro_add_fuzzer(f)", "has no sources");
  says("cerebro_add_fuzzer(f url_fuzzer.cc DICT url.dict)",
       "DICT is no option");
  says("cerebro_add_fuzzer(f url_fuzzer.cc CORPUS gone)",
       "gone' does not exist");
  says("cerebro_add_fuzzer(f url_fuzzer.cc INSTRUMENT z)", "z is not a target");
}

}  // namespace
}  // namespace cerebro::test
