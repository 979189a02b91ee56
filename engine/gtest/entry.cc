// The functions that <cerebro/fuzz_test.h> calls, and the --fuzz flag.

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "engine/base/log.h"
#include "engine/gtest/modes.h"
#include "engine/process/exit_status.h"
#include "engine/process/process_info.h"
#include "engine/process/signal_inbox.h"

namespace cerebro::gtest {
namespace {

// These are set before main(), and need no constructor.
internal::FuzzTest* newest_test;
const char* requested_name;  // Null without --fuzz.
char filter_flag[1024];

int fuzzer_exit_code;

// Turns --fuzz=NAME into --gtest_filter=NAME before main() sees it. So any
// main() will do, and environments and fixtures are set up as usual. glibc
// gives constructors the arguments of main().
__attribute__((constructor)) void TakeFuzzFlag(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    absl::string_view rest = argv[i];
    if (absl::ConsumePrefix(&rest, "--fuzz") &&
        (rest.empty() || absl::ConsumePrefix(&rest, "="))) {
      requested_name = rest.data();
      argv[i] = filter_flag;
    }
  }
  if (requested_name == nullptr) return;
  for (int i = 1; i < argc; ++i) {
    if (absl::StartsWith(argv[i], "--gtest_filter=")) argv[i] = filter_flag;
  }
  absl::SNPrintF(filter_flag, sizeof(filter_flag), "--gtest_filter=%s",
                 requested_name);
  // A test that is asked for by name runs even if it is disabled.
  setenv("GTEST_ALSO_RUN_DISABLED_TESTS", "1", /*replace=*/1);
}

// Flags with two dashes are GoogleTest's or the program's own.
std::vector<std::string> EngineArguments() {
  std::vector<std::string> arguments;
  for (std::string& argument : OwnCommandLine()) {
    if (argument == "-ignore_remaining_args=1") break;
    if (!absl::StartsWith(argument, "--")) {
      arguments.push_back(std::move(argument));
    }
  }
  if (arguments.empty()) arguments.emplace_back();
  return arguments;
}

void CheckRequestedName() {
  std::vector<std::string> names;
  for (const auto* test = newest_test; test != nullptr; test = test->next) {
    names.emplace_back(test->name);
  }
  if (std::count(names.begin(), names.end(), requested_name) > 0) return;
  std::sort(names.begin(), names.end());
  fflush(nullptr);
  Log("ERROR: --fuzz=%s names no fuzz test. This program has:\n",
      Printable(requested_name));
  for (const std::string& name : names) Log("  --fuzz=%s\n", name);
  exit(ExitStatus::Unfinished().value());
}

void Run(const Subject& subject) {
  absl::Status status;
  if (requested_name == nullptr) {
    status = RunAsTest(subject);
  } else {
    const absl::StatusOr<int> code = RunAsFuzzer(subject, EngineArguments());
    fuzzer_exit_code = code.value_or(0);
    status = code.status();
  }
  if (absl::IsCancelled(status)) {
    fflush(nullptr);
    DieBySignal(SIGINT);
  }
  if (status.ok()) return;
  subject.framework().add_failure(
      subject.test().file, subject.test().line,
      absl::StrCat("ERROR: ", status.message()).c_str());
}

}  // namespace
}  // namespace cerebro::gtest

namespace cerebro::internal {

void cerebro_fuzz_test_v1_register(FuzzTest* test) {
  test->next = gtest::newest_test;
  gtest::newest_test = test;
}

void cerebro_fuzz_test_v1_on_program_start() {
  if (gtest::requested_name != nullptr) gtest::CheckRequestedName();
}

void cerebro_fuzz_test_v1_on_program_end() {
  if (gtest::fuzzer_exit_code != 0) exit(gtest::fuzzer_exit_code);
}

void cerebro_fuzz_test_v1_run(const FuzzTest* test, void* fixture,
                              const Framework* framework) {
  gtest::Run(gtest::Subject(*test, fixture, *framework));
}

void cerebro_fuzz_test_v1_on_failure(const char* file, int line,
                                     const char* message) {
  gtest::RecordAssertion(file, line, message);
  abort();
}

void cerebro_fuzz_test_v1_on_skip() { gtest::RecordSkip(); }

}  // namespace cerebro::internal
