#include "engine/base/command.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "engine/base/text.h"

namespace cerebro {
namespace {

// "--" is for the harness's own flags.
constexpr absl::string_view kFlagsToReplay[] = {"-timeout=",
                                                "-rss_limit_mb=",
                                                "-malloc_limit_mb=",
                                                "-detect_leaks=",
                                                "-handle_",
                                                "-sandbox=",
                                                "--"};

}  // namespace

std::string ShellWord(const std::string& word) {
  const bool is_plain = std::all_of(word.begin(), word.end(), [](char c) {
    return absl::ascii_isalnum(c) || absl::StrContains("-_./=:,+@%", c);
  });
  if (is_plain && !word.empty()) return word;
  if (ToUtf8(word) == word &&
      std::none_of(word.begin(), word.end(), absl::ascii_iscntrl)) {
    return absl::StrCat("'", absl::StrReplaceAll(word, {{"'", "'\\''"}}), "'");
  }
  std::string quoted = "$'";
  for (char c : word) {
    if (absl::ascii_isprint(c) && c != '\'' && c != '\\') {
      quoted += c;
    } else {
      absl::StrAppendFormat(&quoted, "\\%03o", static_cast<uint8_t>(c));
    }
  }
  return quoted + "'";
}

std::string ReplayCommand(const std::string& program,
                          const std::vector<std::string>& arguments,
                          const std::string& inputs) {
  const bool is_program = std::ranges::count(arguments, kProgramSeparator) > 0;
  std::string command = is_program ? "cerebro-run" : ShellWord(program);
  std::string rest;
  for (size_t i = 1; i < arguments.size(); ++i) {
    const std::string& word = arguments[i];
    if (rest.empty() && word == kProgramSeparator) {
      rest = " --";
    } else if (!rest.empty() || word == "-ignore_remaining_args=1") {
      absl::StrAppend(&rest, " ", ShellWord(word));
    }
    for (absl::string_view flag : kFlagsToReplay) {
      if (rest.empty() && absl::StartsWith(word, flag)) {
        absl::StrAppend(&command, " ", ShellWord(word));
      }
    }
  }
  return absl::StrCat(command, " ", inputs, rest);
}

}  // namespace cerebro
