#include "engine/gtest/command_line.h"

#include <fnmatch.h>

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "absl/time/time.h"
#include "engine/base/log.h"

namespace cerebro::gtest {
namespace {

constexpr absl::string_view kOwnFlags[] = {
    "fuzz",       "fuzz_for",     "fuzz_input",     "fuzz_keep",
    "fuzz_prune", "fuzz_samples", "list_fuzz_tests"};
constexpr uint32_t kDefaultSamples = 10;
// The engine's flags that limit fuzzing. They count with two dashes too.
constexpr absl::string_view kLimits[] = {"max_total_time", "runs"};

struct Flag {
  std::string name;  // With underscores for dashes; empty for a path.
  std::optional<std::string> value;

  template <size_t kCount>
  bool IsIn(const absl::string_view (&names)[kCount]) const {
    return std::count(names, names + kCount, name) > 0;
  }
};

Flag Split(absl::string_view argument) {
  if (!absl::ConsumePrefix(&argument, "-")) return {};
  absl::ConsumePrefix(&argument, "-");
  const size_t equals = argument.find('=');
  Flag flag = {absl::StrReplaceAll(argument.substr(0, equals), {{"-", "_"}}),
               {}};
  if (equals != absl::string_view::npos)
    flag.value.emplace(argument.substr(equals + 1));
  return flag;
}

absl::Status ReadDuration(const Flag& flag, int64_t& seconds) {
  const std::string text = flag.value.value_or("");
  absl::Duration duration;
  if ((absl::ParseDuration(text, &duration) ||
       absl::ParseDuration(text + "s", &duration)) &&
      duration > absl::ZeroDuration()) {
    seconds = absl::ToInt64Seconds(absl::Ceil(
        std::min(duration, absl::Seconds(INT32_MAX)), absl::Seconds(1)));
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(absl::StrCat(
      "--", flag.name, "=", Printable(text), ": expected a time such as --",
      flag.name, "=90s, 10m or 1h30m"));
}

void ReadSamples(const Flag& flag, CommandLine& line) {
  line.samples = kDefaultSamples;
  if (!flag.value || absl::SimpleAtoi(*flag.value, &*line.samples)) return;
  line.status.Update(absl::InvalidArgumentError(
      absl::StrCat("--fuzz_samples=", Printable(*flag.value),
                   ": expected a number of inputs")));
}

// These stay the program's, which may give them a meaning of its own.
void NoteOtherFlag(const Flag& flag, CommandLine& line) {
  const std::string value = flag.value.value_or("");
  int64_t number = 0;
  if (flag.name == "rss_limit_mb" && absl::SimpleAtoi(value, &number) &&
      number >= 0 && number <= INT32_MAX)
    line.from_fuzztest.push_back(absl::StrCat("-rss_limit_mb=", number));
  if (flag.name == "time_limit_per_input" && ReadDuration(flag, number).ok())
    line.from_fuzztest.push_back(absl::StrCat("-timeout=", number));
  if (flag.name == "gtest_internal_run_death_test" &&
      !absl::SimpleAtoi(value.substr(value.rfind('|') + 1),
                        &line.death_test_pipe))
    line.death_test_pipe = -1;
}

void ReadOwnFlag(const Flag& flag, CommandLine& line) {
  const std::string value = flag.value.value_or("");
  const bool is_on = value != "0" && value != "false";
  if (flag.name == "fuzz") line.patterns.push_back(value);
  if (flag.name == "fuzz_for")
    line.status.Update(ReadDuration(flag, line.seconds.emplace()));
  if (flag.name == "fuzz_keep") line.keeps = is_on;
  if (flag.name == "fuzz_samples") ReadSamples(flag, line);
  if (flag.name == "fuzz_input") line.input = value;
  if (flag.name == "fuzz_prune") line.prunes = is_on;
  if (flag.name == "list_fuzz_tests") line.lists = is_on;
}

bool MatchesAny(absl::string_view patterns, const std::string& name) {
  const std::vector<std::string> each = absl::StrSplit(patterns, ':');
  return std::any_of(each.begin(), each.end(), [&](const std::string& it) {
    return fnmatch(it.c_str(), name.c_str(), FNM_NOESCAPE) == 0;
  });
}

}  // namespace

const char kHelp[] = R"(
This program also has fuzz tests. Each runs briefly as an ordinary test.

  --fuzz=NAME [-FLAG=VALUE...] [PATH...]
      Fuzz one test until it fails. Flags with one dash are the engine's, such
      as -max_total_time=60; -help=1 lists them. Files are printed and run.
  --fuzz_for=TIME [--fuzz=PATTERN...]
      Share a time such as 10m among all fuzz tests, or those that match.
  --fuzz_prune [--fuzz=PATTERN...]
      Remove the saved inputs that add no coverage. Findings stay.
  --fuzz=NAME --fuzz_input=INPUT
      Run one input in this process, as a failure's text gives it.
  --fuzz_keep
      Save that input, or a new failure of an ordinary run, as a finding.
  --fuzz_samples[=COUNT]
      Print some of the values that each test was given.
  --list_fuzz_tests
      List their names.
)";

CommandLine ParseCommandLine(const std::vector<std::string>& arguments) {
  CommandLine line;
  std::string limit;
  bool is_for_target = false;
  for (size_t i = 1; i < arguments.size(); ++i) {
    const std::string& argument = arguments[i];
    const Flag flag = Split(argument);
    const bool has_two_dashes = absl::StartsWith(argument, "--");
    is_for_target |= argument == "-ignore_remaining_args=1";
    line.wants_help |= argument == "--help" || argument == "-h";
    if (flag.IsIn(kOwnFlags)) {
      ReadOwnFlag(flag, line);
      // A new run of the program is to have these too.
      if (flag.name == "fuzz_keep" || flag.name == "fuzz_samples")
        line.for_program.push_back(argument);
    } else if (flag.name == "gtest_filter") {
      line.filter = flag.value.value_or("");
    } else if (!is_for_target && flag.IsIn(kLimits)) {
      // A program may well have a --runs of its own.
      if (argument.substr(0, 6) != "--runs") limit = argument;
      if (!flag.value && !has_two_dashes) {
        line.for_engine.push_back(argument);
      } else {
        line.for_engine.push_back(
            absl::StrCat("-", flag.name, "=", flag.value.value_or("")));
      }
    } else if (!is_for_target && !has_two_dashes) {
      line.for_engine.push_back(argument);
    } else if (flag.name != "gtest_output") {
      line.for_program.push_back(argument);
      NoteOtherFlag(flag, line);
    }
  }
  if (!limit.empty() && !line.asks_for_fuzzing()) {
    line.status.Update(absl::InvalidArgumentError(absl::StrCat(
        Printable(limit),
        " needs --fuzz=NAME. For all tests there is "
        "--fuzz_for=TIME, and for an ordinary run CEREBRO_FUZZ_RUNS")));
  }
  if (line.input && (line.seconds || line.prunes)) {
    line.status.Update(
        absl::InvalidArgumentError("--fuzz_input goes with --fuzz=NAME alone"));
  }
  return line;
}

bool IsOwnFlag(absl::string_view argument) {
  return Split(argument).IsIn(kOwnFlags);
}

bool Matches(absl::string_view pattern, const std::string& name) {
  const size_t dash = pattern.find('-');
  if (dash == absl::string_view::npos) return MatchesAny(pattern, name);
  return (dash == 0 || MatchesAny(pattern.substr(0, dash), name)) &&
         !MatchesAny(pattern.substr(dash + 1), name);
}

}  // namespace cerebro::gtest
