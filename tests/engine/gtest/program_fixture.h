#ifndef CEREBRO_TESTS_ENGINE_GTEST_PROGRAM_FIXTURE_H_
#define CEREBRO_TESTS_ENGINE_GTEST_PROGRAM_FIXTURE_H_

#include <algorithm>
#include <filesystem>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "tests/support/build.h"
#include "tests/support/process.h"
#include "tests/support/temp_dir.h"

namespace cerebro::test {

using Words = std::vector<std::string>;

inline std::string ProgramPath(const std::string& name) {
  return SourcePath("tests/engine/gtest/programs/" + name);
}

// Adds coverage, the headers and the libraries to a recipe, whose own flags
// come last.
inline std::string BuildFuzzTests(Recipe recipe) {
  const std::string include = SourcePath("engine/gtest/include");
  for (const std::string& folder : {include, ProgramPath("")}) {
    for (const auto& file :
         std::filesystem::recursive_directory_iterator(folder)) {
      if (file.path().extension() == ".h")
        recipe.headers.push_back(file.path());
    }
  }
  std::sort(recipe.headers.begin(), recipe.headers.end());
  recipe.files.emplace_back(FUZZ_TEST_ARCHIVE);
  recipe.flags.insert(
      recipe.flags.begin(),
      {"-std=c++17", "-O0", "-I" + include, "-I" + ProgramPath(""),
       recipe.compiler == "g++" ? "-fsanitize-coverage=trace-pc,trace-cmp"
                                : "-fsanitize=fuzzer-no-link",
       "-lgmock", "-lgtest_main", "-lgtest"});
  recipe.links_engine = false;
  recipe.name = "tests";
  return Build(recipe);
}

// Runs a program of fuzz tests as its user would, with its data in "data".
class ProgramFixture : public testing::Test {
 protected:
  Command Make(Words arguments, Words environment = {}) const {
    arguments.insert(arguments.begin(), program_);
    environment.push_back("CEREBRO_FUZZ_DATA_DIR=" + dir_.Path("data"));
    environment.push_back("TMPDIR=" + dir_.MakeDir("tmp"));
    environment.emplace_back("CEREBRO_FUZZ_SECONDS=0");
    return {arguments, environment, dir_.path()};
  }
  Ended Test(const std::string& name, const Words& environment = {}) const {
    return RunProcess(Make({"--gtest_filter=" + name}, environment));
  }
  Ended Fuzz(const std::string& name, Words flags = {}) const {
    flags.insert(flags.begin(), {"--fuzz=" + name, "-seed=1", "-runs=1000000"});
    return RunProcess(Make(flags));
  }
  Ended Run(const Words& arguments, const Words& environment = {}) const {
    return RunProcess(Make(arguments, environment));
  }
  Words Findings(const std::string& name, int version = 1) const {
    return dir_.Contents("data/" + name + "/findings-v" +
                         std::to_string(version));
  }

  std::string program_;
  TempDir dir_;
};

}  // namespace cerebro::test

#endif  // CEREBRO_TESTS_ENGINE_GTEST_PROGRAM_FIXTURE_H_
