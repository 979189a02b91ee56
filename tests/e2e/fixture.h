#ifndef CEREBRO_TESTS_E2E_FIXTURE_H_
#define CEREBRO_TESTS_E2E_FIXTURE_H_

#include <cstdint>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "tests/support/build.h"
#include "tests/support/exit_codes.h"
#include "tests/support/process.h"
#include "tests/support/temp_dir.h"

namespace cerebro::test {

using Words = std::vector<std::string>;

// Coverage with no sanitizer runtime at all.
inline constexpr char kBare[] = "bare";

Words Join(Words first, const Words& second);
Words Lines(const std::string& text);
std::string Sha1Of(const std::string& content);

// The path of a file in harnesses/.
std::string Harness(const std::string& name);

// `sanitizer` is a value of -fsanitize=, empty, or kBare.
Words CoverageFlags(const std::string& sanitizer);

// These build the harness of that name. Target() is target.c with actions.c.
std::string Target(const std::string& sanitizer = "");
std::string TargetWithLibFuzzer(const std::string& sanitizer = "");
std::string Compares(const std::string& sanitizer = "");

// For each line that matches the extended regular expression: its first group,
// or else the whole match.
Words Matches(const std::string& text, const std::string& pattern);
// The last of those as a number, or -1.
int64_t LastNumber(const std::string& text, const std::string& pattern);

// Checks the status, and that the log has each of `texts`.
testing::AssertionResult Ends(const Ended& ended, int status,
                              const Words& texts = {});

// A working directory with an empty folder "corpus".
class Sandbox : public TempDir {
 public:
  Sandbox() { MakeDir("corpus"); }

  // Starts with -seed=1. Stacks are left unsymbolized, which is far quicker,
  // unless `environment` has "SYMBOLIZE=1".
  Command Fuzzer(const std::string& program, const Words& arguments,
                 const Words& environment = {}) const;
  Ended Run(const std::string& program, const Words& arguments,
            const Words& environment = {}) const;

  // Writes each input to `folder`, under a name that keeps their order.
  void Fill(const std::string& folder, const Words& inputs) const;

  // The files that are named as findings.
  Words Artifacts() const;

  // Checks that the log announces one finding of this kind, and that the path
  // it gives holds an input with that start and is named after it.
  testing::AssertionResult Saved(const Ended& ended, const std::string& kind,
                                 const std::string& start) const;

  // Checks that each entry of `folder` is named by the SHA-1 of its content.
  testing::AssertionResult IsWhole(const std::string& folder) const;
};

class FuzzerTest : public testing::Test, public Sandbox {
 protected:
  using Sandbox::Run;
};

}  // namespace cerebro::test

#endif  // CEREBRO_TESTS_E2E_FIXTURE_H_
