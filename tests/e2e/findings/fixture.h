#ifndef CEREBRO_TESTS_E2E_FINDINGS_FIXTURE_H_
#define CEREBRO_TESTS_E2E_FINDINGS_FIXTURE_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>

#include "gmock/gmock.h"
#include "tests/e2e/fixture.h"
#include "tests/support/build.h"

namespace cerebro::test {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::SizeIs;

inline constexpr char kAsan[] = "-fsanitize=address";
inline constexpr char kNoRuntime[] = "-fno-sanitize-link-runtime";
// The sanitizers' options as a user has them.
inline Words Defaults() { return {"SYMBOLIZE=1"}; }

// A C++ harness: `ahead`, and then `body` with `data` and `size`.
inline std::string Source(const std::string& ahead, const std::string& body) {
  return "#include <fcntl.h>\n#include <stdint.h>\n#include <stdio.h>\n"
         "#include <stdlib.h>\n#include <string.h>\n#include <unistd.h>\n"
         "#define NOINLINE __attribute__((noinline))\n"
         "volatile int sink;\nchar* volatile block;\n" +
         ahead +
         "\nextern \"C\" int LLVMFuzzerTestOneInput(const uint8_t* data, "
         "size_t size) {\n" +
         body + "\nreturn 0;\n}\n";
}

inline std::string Program(const std::string& ahead, const std::string& body,
                           const Words& flags = {}) {
  return Build({.compiler = "clang++-19",
                .text = Source(ahead, body),
                .flags = Join({"-fsanitize=fuzzer-no-link"}, flags)});
}

class FindingsTest : public FuzzerTest {
 protected:
  // Runs the seeds of "corpus" past any failure.
  Ended RunSeeds(const std::string& program, const Words& flags = {},
                 const Words& environment = Defaults()) const {
    return Run(program, Join({"-keep_going=1", "-runs=0", "corpus"}, flags),
               environment);
  }

  // Runs `script` in bash, with the fuzzer's command as its arguments.
  Ended RunInShell(const std::string& script, const std::string& program,
                   const Words& arguments) const {
    Command command = Fuzzer(program, arguments);
    command.arguments = Join({"bash", "-o", "pipefail", "-c", script, "bash"},
                             command.arguments);
    return RunProcess(command);
  }

  // The first byte of each artifact that fails alone, sorted.
  std::string BugsKept(const std::string& program) const {
    std::string bugs;
    for (const std::string& name : Artifacts()) {
      if (Run(program, {name}).status != 0) bugs += Read(name).substr(0, 1);
    }
    std::sort(bugs.begin(), bugs.end());
    return bugs;
  }
};

inline int64_t FindingCount(const Ended& ended) {
  return LastNumber(ended.log, "^Findings: ([0-9]+)");
}

}  // namespace cerebro::test

#endif  // CEREBRO_TESTS_E2E_FINDINGS_FIXTURE_H_
