#ifndef CEREBRO_TESTS_E2E_PROGRAMS_FIXTURE_H_
#define CEREBRO_TESTS_E2E_PROGRAMS_FIXTURE_H_

#include <string>

#include "gmock/gmock.h"
#include "tests/e2e/fixture.h"

namespace cerebro::test {

// One of the tools in the build's bin folder.
inline std::string Tool(const std::string& name) {
  const std::string archive = EngineArchive();
  return archive.substr(0, archive.rfind('/')) + "/bin/" + name;
}

inline std::string BuildProgram(Recipe recipe) {
  recipe.compiler =
      Tool(recipe.compiler == "clang++" ? "cerebro-c++" : "cerebro-cc");
  recipe.links_engine = false;
  recipe.headers = {recipe.compiler, Tool("../libcerebro_idle_hooks.a"),
                    Tool("../libcerebro_borders.a")};
  if (recipe.name == "fuzzer") recipe.name = "tool";
  return Build(recipe);
}

// tool.c, with that sanitizer or none.
inline std::string Program(const std::string& sanitizer = "",
                           const Words& flags = {}) {
  return BuildProgram(
      {.files = {SourcePath("tests/e2e/programs/tool.c")},
       .flags = Join(flags, {sanitizer.empty() ? "-fno-sanitize=address"
                                               : "-fsanitize=" + sanitizer,
                             "-pthread"})});
}

class ProgramTest : public FuzzerTest {
 protected:
  Ended Fuzz(const Words& flags, const Words& command,
             const Words& environment = {}) const {
    return Run(Tool("cerebro-run"), Join(Join(flags, {"--"}), command),
               environment);
  }

  // That it has done its work with no fork but those that judge.
  static testing::AssertionResult Loops(const Ended& ended) {
    if (ended.Logged("in a fork") || ended.Logged("no finding"))
      return testing::AssertionFailure() << ended;
    return Ends(ended, 0, {"Done "});
  }

  // Runs the command that the log gives for a finding.
  Ended Reproduce(const Ended& ended) const {
    const Words commands = Matches(ended.log, "^  \\$ (.*)");
    return RunProcess({{"sh", "-c", commands.empty() ? "true" : commands[0]},
                       {"PATH=" + Tool("") + ":" + getenv("PATH")},
                       path()});
  }
};

}  // namespace cerebro::test

#endif  // CEREBRO_TESTS_E2E_PROGRAMS_FIXTURE_H_
