// A program with fuzz tests, from before main() to its exit.

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "analyzer/binary/symbol_table.h"
#include "engine/base/files.h"
#include "engine/base/log.h"
#include "engine/base/text.h"
#include "engine/gtest/data/settings.h"
#include "engine/gtest/one_test.h"
#include "engine/gtest/run/helper.h"
#include "engine/gtest/schedule/test_scheduler.h"
#include "engine/process/exit_status.h"

namespace cerebro::gtest {
namespace {

using Tests = std::vector<const internal::FuzzTest*>;

// Tests register before this file's constructors may have run.
Program& ThisProgram() {
  static auto& program = *new Program;
  return program;
}

pid_t first_process;
bool has_started;
bool has_run_a_test;
bool has_gtest_flag;
bool has_arguments;
int fuzzer_exit_code;

[[noreturn]] void Refuse(absl::string_view why) {
  fflush(nullptr);
  LogText(absl::StrCat("ERROR: ", why, "\n"));
  exit(ExitStatus::Unfinished().value());
}

// Turns --fuzz=NAME into --gtest_filter=NAME before main() sees it. So any
// main() will do, and environments and suites are set up as usual. glibc gives
// constructors the arguments of main().
__attribute__((constructor)) void TakeFlags(int argc, char** argv) {
  CommandLine& line = ThisProgram().line;
  line = ParseCommandLine({argv, argv + argc});
  has_arguments = argc > 1;
  NoteProgramStart();
  // A flag cannot be taken out. For an ordinary run it becomes an idle one.
  const auto& filter = *new std::string(
      !line.asks_for_fuzzing() && !line.lists
          ? "--gtest_stack_trace_depth=100"
          : absl::StrCat("--gtest_filter=",
                         line.patterns.empty() ? "*" : line.patterns[0]));
  for (int i = 1; i < argc; ++i) {
    has_gtest_flag |= absl::StartsWith(argv[i], "--gtest_");
    if (IsOwnFlag(argv[i]) || (line.asks_for_fuzzing() &&
                               absl::StartsWith(argv[i], "--gtest_filter=")))
      argv[i] = const_cast<char*>(filter.c_str());
  }
  // A test that is asked for by name runs even if it is disabled.
  if (line.asks_for_fuzzing())
    setenv("GTEST_ALSO_RUN_DISABLED_TESTS", "1", /*replace=*/1);
}

// The flag, or else the variable that GoogleTest would go by.
std::string FilterOf(const CommandLine& line) {
  if (!line.filter.empty()) return line.filter;
  for (const char* name : {"GTEST_FILTER", "TESTBRIDGE_TEST_ONLY"}) {
    const char* filter = getenv(name);
    if (filter != nullptr && *filter != '\0') return filter;
  }
  return "*";
}

// GoogleTest has checked the variables by now.
Tests OwnShard(const Tests& tests) {
  size_t count = 0;
  size_t index = 0;
  if (!absl::SimpleAtoi(absl::NullSafeStringView(getenv("GTEST_TOTAL_SHARDS")),
                        &count) ||
      !absl::SimpleAtoi(absl::NullSafeStringView(getenv("GTEST_SHARD_INDEX")),
                        &index) ||
      count == 0)
    return tests;
  Tests own;
  for (; index < tests.size(); index += count) own.push_back(tests[index]);
  return own;
}

Tests Select(const Program& program, std::vector<std::string> patterns) {
  // FuzzTest takes any part of a name.
  for (std::string& pattern : patterns) {
    if (!pattern.empty() && pattern.find_first_of("*?:-") == pattern.npos &&
        std::ranges::none_of(
            program.tests,
            [&](auto* it) { return FullName(*it) == pattern; }) &&
        std::ranges::any_of(program.tests, &internal::FuzzTest::is_of_fuzztest))
      pattern = absl::StrCat("*", pattern, "*");
  }
  if (patterns.empty()) patterns = {FilterOf(program.line)};
  Tests tests;
  for (const internal::FuzzTest* test : program.tests) {
    const std::string name = FullName(*test);
    if (std::any_of(patterns.begin(), patterns.end(), [&](const auto& it) {
          return it == name ||
                 (Matches(it, name) && !absl::StrContains(name, "DISABLED_"));
        }))
      tests.push_back(test);
  }
  return tests;
}

std::string AsFlags(const Tests& tests) {
  std::vector<std::string> names;
  for (const internal::FuzzTest* test : tests) names.push_back(FullName(*test));
  std::sort(names.begin(), names.end());
  return "\n  --fuzz=" + absl::StrJoin(names, "\n  --fuzz=");
}

// A filter would let in other tests, so the program starts again with the name.
[[noreturn]] void RestartFor(const internal::FuzzTest& test,
                             const CommandLine& line,
                             const std::string& output_flag) {
  std::vector<std::string> arguments = {ExecutablePath(),
                                        "--fuzz=" + FullName(test)};
  if (line.input) arguments.push_back("--fuzz_input=" + *line.input);
  if (!output_flag.empty())
    arguments.push_back("--gtest_output=" + output_flag);
  for (const auto* more : {&line.for_engine, &line.for_program})
    arguments.insert(arguments.end(), more->begin(), more->end());
  fflush(nullptr);
  execv(arguments[0].c_str(), AsArgv(arguments).data());
  Refuse(SystemError("cannot start", arguments[0]).message());
}

void Start(const Program& program, const std::string& output_flag) {
  const CommandLine& line = program.line;
  if (!line.status.ok()) Refuse(line.status.message());
  if (line.lists) {
    for (const auto* test : Select(program, line.patterns))
      puts(FullName(*test).c_str());
    exit(0);
  }
  if (!line.asks_for_fuzzing()) return;
  for (const std::string& pattern : line.patterns) {
    if (Select(program, {pattern}).empty()) {
      Refuse(absl::StrCat(
          "--fuzz=", Printable(pattern),
          " names no fuzz test. This program has:", AsFlags(program.tests)));
    }
  }
  const Tests tests = Select(program, line.patterns);
  if (tests.empty()) {
    Refuse(absl::StrCat("no fuzz test is selected. This program has:",
                        AsFlags(program.tests)));
  }
  if (!line.seconds && tests.size() == 1 && !line.patterns.empty() &&
      line.patterns[0] == FullName(*tests[0]))
    return;
  if (line.seconds || line.prunes) {
    const absl::StatusOr<int> code =
        ScheduleTests(OwnShard(tests), line, output_flag);
    if (!code.ok()) Refuse(code.status().message());
    exit(*code);
  }
  if (tests.size() == 1) RestartFor(*tests[0], line, output_flag);
  Refuse(absl::StrCat(tests.size(),
                      " fuzz tests are selected. Add --fuzz_for=TIME to share "
                      "a time among them, or choose one:",
                      AsFlags(tests)));
}

bool HasOtherFramework() {
  const SymbolTable symbols(hooks::Executable());
  return std::any_of(symbols.functions().begin(), symbols.functions().end(),
                     [](const SymbolTable::Symbol& symbol) {
                       return absl::StartsWith(symbol.name, "_ZN5Catch") ||
                              absl::StartsWith(symbol.name, "_ZN7doctest") ||
                              absl::StartsWith(symbol.name,
                                               "_ZN5boost9unit_test");
                     });
}

// A main() that takes arguments of its own may have good reason to run no test.
void OnExit(int code, void* /*unused*/) {
  const Program& program = ThisProgram();
  if (has_started || getpid() != first_process) return;
  if (program.line.wants_help) {
    fputs(kHelp, stdout);
  } else if (code == 0 && !has_gtest_flag &&
             getenv("GTEST_LIST_TESTS") == nullptr &&
             (!has_arguments || program.line.asks_for_fuzzing() ||
              HasOtherFramework())) {
    fflush(nullptr);
    Log("ERROR: %s has not run. Fuzz tests need a main() that calls "
        "RUN_ALL_TESTS(); beside Catch2 or doctest, give them a program of "
        "their own\n",
        FullName(*program.tests[0]));
    _exit(ExitStatus::Unfinished().value());
  }
}

}  // namespace
}  // namespace cerebro::gtest

namespace cerebro::internal {

void cerebro_fuzz_test_v3_register(FuzzTest* test, const Framework* framework) {
  gtest::Program& program = gtest::ThisProgram();
  if (program.tests.empty()) {
    gtest::first_process = getpid();
    on_exit(gtest::OnExit, nullptr);
  }
  program.framework = framework;
  program.tests.push_back(test);
}

void cerebro_fuzz_test_v3_set(FuzzTest* test, Setting setting, Text text) {
  gtest::TestSettings::Note(*test, setting, {text.data, text.size});
}

void cerebro_fuzz_test_v3_on_program_start(const char* output_flag) {
  gtest::has_started = true;
  gtest::Start(gtest::ThisProgram(), output_flag);
}

void cerebro_fuzz_test_v3_on_program_end() {
  if (gtest::fuzzer_exit_code != 0) exit(gtest::fuzzer_exit_code);
  if (gtest::ThisProgram().line.asks_for_fuzzing() && !gtest::has_run_a_test &&
      !gtest::ThisHelper()) {
    gtest::Refuse(
        "GoogleTest has not run the test that --fuzz names; see above for a "
        "skipped environment or suite, a shard, or a filter that main() sets");
  }
}

void cerebro_fuzz_test_v3_run(const FuzzTest* test) {
  gtest::has_run_a_test = true;
  const int code = gtest::RunOneTest(gtest::ThisProgram(), *test);
  if (code != 0) gtest::fuzzer_exit_code = code;
}

}  // namespace cerebro::internal
