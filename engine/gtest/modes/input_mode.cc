// A fuzz test under --fuzz_input.

#include <algorithm>
#include <charconv>
#include <cstdio>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "engine/base/log.h"
#include "engine/base/status_macros.h"
#include "engine/gtest/data/saved_inputs.h"
#include "engine/gtest/modes/modes.h"
#include "engine/gtest/modes/saved_files.h"
#include "engine/gtest/run/narration.h"

namespace cerebro::gtest {
namespace {

absl::StatusOr<Input> ReadInput(const Subject& subject,
                                absl::string_view text) {
  if (absl::ConsumePrefix(&text, "file:"))
    return OpenFile(subject, std::string{text});
  if (absl::ConsumePrefix(&text, "example:")) {
    CEREBRO_ASSIGN_OR_RETURN(examples, subject.Examples());
    size_t number = 0;
    if (!absl::SimpleAtoi(text, &number)) number = 0;
    for (const Input& example : examples) {
      if (number > 0 && example.example == number) return example;
    }
    if (number - 1 < examples.size()) return examples[number - 1];
    return absl::InvalidArgumentError(
        absl::StrCat("--fuzz_input: ", subject.name(), " has ", examples.size(),
                     " examples, and none is number ", Printable(text)));
  }
  if (text.size() % 2 == 0 &&
      std::all_of(text.begin(), text.end(), absl::ascii_isxdigit)) {
    std::string bytes;
    for (uint8_t byte = 0; !text.empty(); text.remove_prefix(2)) {
      std::from_chars(text.data(), text.data() + 2, byte, 16);
      bytes.push_back(byte);
    }
    return Input{std::move(bytes)};
  }
  return absl::InvalidArgumentError(
      "--fuzz_input takes hexadecimal bytes, file:PATH or example:NUMBER");
}

}  // namespace

absl::Status RunOneInput(Subject& subject, const CommandLine& line) {
  CEREBRO_ASSIGN_OR_RETURN(input, ReadInput(subject, *line.input));
  fputs(Narrate(subject, input, Listing::kForFailure).text.c_str(), stdout);
  fflush(stdout);
  if (line.keeps) {
    if (input.example > 0)
      return absl::InvalidArgumentError(
          "--fuzz_keep: that example has no bytes to save");
    CEREBRO_ASSIGN_OR_RETURN(
        saved, SavedInputs::Of(subject.test(), subject.versions().lowest()));
    CEREBRO_ASSIGN_OR_RETURN(path, SaveFinding(subject, saved, "crash", input));
    absl::PrintF("%s\n", NoteOfSaving(path));
    return absl::OkStatus();
  }
  if (subject.SetUp()) subject.RunHere(input);
  subject.TearDown();
  return absl::OkStatus();
}

}  // namespace cerebro::gtest
