#ifndef CEREBRO_ENGINE_GTEST_COMMAND_LINE_H_
#define CEREBRO_ENGINE_GTEST_COMMAND_LINE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace cerebro::gtest {

// The arguments of a program with fuzz tests.
struct CommandLine {
  std::vector<std::string> patterns;  // One for each --fuzz.
  std::string filter;                 // GoogleTest's.
  std::optional<int64_t> seconds;     // --fuzz_for
  std::optional<std::string> input;   // --fuzz_input
  bool prunes = false;                // --fuzz_prune
  bool keeps = false;                 // --fuzz_keep
  std::optional<uint32_t> samples;    // --fuzz_samples
  bool lists = false;                 // --list_fuzz_tests
  bool wants_help = false;

  std::vector<std::string> for_engine;   // Flags with one dash, and paths.
  std::vector<std::string> for_program;  // Less GoogleTest's filter and output.
  // The engine's flags for those of FuzzTest, which the program gets as well.
  std::vector<std::string> from_fuzztest;
  int death_test_pipe = -1;  // In the child of a threadsafe death test.
  absl::Status status;

  bool asks_for_fuzzing() const {
    return !patterns.empty() || seconds || input || prunes;
  }
};

// `arguments` start with the program's name.
CommandLine ParseCommandLine(const std::vector<std::string>& arguments);

// Whether `argument` is one of the flags above, and so not for the program.
bool IsOwnFlag(absl::string_view argument);

// As --gtest_filter: patterns with * and ?, joined by colons; then perhaps a
// dash and those to leave out.
bool Matches(absl::string_view pattern, const std::string& name);

extern const char kHelp[];

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_COMMAND_LINE_H_
