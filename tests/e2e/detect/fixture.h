#ifndef CEREBRO_TESTS_E2E_DETECT_FIXTURE_H_
#define CEREBRO_TESTS_E2E_DETECT_FIXTURE_H_

#include <string>

#include "tests/e2e/findings/fixture.h"

namespace cerebro::test {

using ::testing::ContainsRegex;
using ::testing::StartsWith;
using ::testing::UnorderedElementsAre;

inline std::string DetectFile(const std::string& name) {
  return SourcePath("tests/e2e/detect/" + name);
}

inline std::string IncludeFlag() {
  return "-I" + SourcePath("engine/gtest/include");
}

// harness.c with one of the C libraries.
inline std::string Library(const std::string& kind, const Words& flags,
                           const std::string& compiler = "clang-19") {
  return Build(
      {.compiler = compiler,
       .files = {DetectFile("harness.c"), DetectFile(kind + "_library.c")},
       .flags =
           Join({compiler == "gcc" ? "-fsanitize-coverage=trace-pc,trace-cmp"
                                   : "-fsanitize=fuzzer-no-link",
                 IncludeFlag()},
                flags),
       .headers = {DetectFile("library.h")}});
}

class DetectTest : public FuzzerTest {
 protected:
  // With the library's case of that name, and the sanitizers' defaults.
  Ended RunCase(const std::string& program, const std::string& name,
                const Words& arguments) const {
    return Run(program, arguments, {"SYMBOLIZE=1", "CASE=" + name});
  }

  Ended Search(const std::string& program, const std::string& name,
               const std::string& detectors, const std::string& seed,
               const Words& flags = {}) const {
    Write("corpus/seed", seed);
    return RunCase(
        program, name,
        Join({"-detect=" + detectors, "-keep_going=1", "-runs=20000", "corpus"},
             flags));
  }

  // The closing table's rows, as "kind: title".
  static Words Table(const Ended& ended) {
    const Words kinds = Matches(ended.log, "^ +[0-9]+\\.  ([a-z]+) ");
    Words rows = Matches(ended.log,
                         "^ +[0-9]+\\.  [a-z]+ +[0-9]+ +[0-9]+  ([^[]*[^[ ])");
    for (size_t i = 0; i < rows.size(); ++i)
      rows[i] = kinds[i] + ": " + rows[i];
    return rows;
  }

  // Checks that there are files of that kind, and that each fails with no flag
  // and logs `texts`.
  void ExpectReplays(const std::string& program, const std::string& name,
                     const std::string& kind, const Words& texts) const {
    EXPECT_THAT(List(".", kind + "-"), Not(IsEmpty()));
    for (const std::string& file : List(".", kind + "-")) {
      const Ended ended = RunCase(program, name, {file});
      EXPECT_NE(ended.status, 0) << ended;
      EXPECT_TRUE(Ends(ended, ended.status, texts));
    }
  }
};

// The parameter is a flag that picks the sanitizer.
class DetectBuildTest : public DetectTest,
                        public testing::WithParamInterface<const char*> {};

inline std::string BuildName(const testing::TestParamInfo<const char*>& info) {
  return info.param == std::string(kAsan) ? "Asan" : "NoSanitizer";
}

}  // namespace cerebro::test

#endif  // CEREBRO_TESTS_E2E_DETECT_FIXTURE_H_
