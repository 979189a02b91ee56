#include "engine/gtest/run/failure.h"

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "engine/base/command.h"
#include "engine/base/files.h"
#include "engine/gtest/run/narration.h"

namespace cerebro::gtest {
namespace {

// Longer ones go by their file, if they have one.
constexpr size_t kMaxBytesInCommand = 64;

std::string DebugCommand(const Subject& subject, const Input& input,
                         const std::string& path) {
  // Only the engine can do what a trailer asks for.
  if (!path.empty() && input.body().size() < input.bytes.size()) {
    return absl::StrCat("gdb -ex run --args ", ShellWord(ExecutablePath()), " ",
                        ShellWord("--fuzz=" + subject.name()), " ",
                        ShellWord(path));
  }
  const bool uses_path =
      !path.empty() && input.bytes.size() > kMaxBytesInCommand;
  const std::string value = input.example > 0
                                ? absl::StrCat("example:", input.example)
                            : uses_path ? "file:" + path
                                        : absl::BytesToHexString(input.bytes);
  return absl::StrCat("gdb -ex run --args ", ShellWord(ExecutablePath()), " ",
                      ShellWord("--fuzz=" + subject.name()), " ",
                      ShellWord("--fuzz_input=" + value),
                      " --gtest_break_on_failure --gtest_catch_exceptions=0");
}

}  // namespace

void Report(Subject& subject, const Failure& failure, absl::string_view note,
            const std::string& path) {
  const std::string values =
      Narrate(subject, failure.input, Listing::kForFailure).text;
  Message message = failure.cause;
  message.text = absl::StrCat(
      absl::StripTrailingAsciiWhitespace(message.text), "\n\n", subject.name(),
      values.empty() ? " fails.\n" : " fails for:\n\n", values, "\n", note,
      "\nTo debug it:\n  ", DebugCommand(subject, failure.input, path));
  if (!failure.stack.empty())
    absl::StrAppend(&message.text, "\n\n", failure.stack);
  subject.board().messages.Add(message);
}

}  // namespace cerebro::gtest
