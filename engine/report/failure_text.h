#ifndef CEREBRO_ENGINE_REPORT_FAILURE_TEXT_H_
#define CEREBRO_ENGINE_REPORT_FAILURE_TEXT_H_

#include <string>

#include "absl/strings/string_view.h"
#include "engine/process/ending.h"

namespace cerebro {

// The end of a failed worker's output, taken apart. All parts may be empty, and
// the first three follow each other.
struct FailureText {
  absl::string_view message;  // What an assertion or a panic has printed.
  absl::string_view head;     // Up to and including the line of the error.
  absl::string_view body;     // Stacks and the summary.
  // The start of a message that tells of a failure, or else the last line.
  absl::string_view reason = {};

  size_t size() const { return message.size() + head.size() + body.size(); }
  bool is_ubsan() const;
  bool is_go_panic() const;
};

FailureText SplitFailure(const Outcome& outcome, absl::string_view output);

// Whether the target has chosen to end, by abort(), a trap or exit(). The code
// that does so is often shared by many checks.
bool IsDeliberate(const Outcome& outcome, const FailureText& text);

// The first "name.ext:12" or "name.ext(12)" in the first line of `text`, as
// "path:12"; or empty.
std::string PlaceIn(absl::string_view text);

// Whether the first line of `text` says that a check has failed.
bool TellsOfFailure(absl::string_view text);

// The plain words of `line`, each followed by a space. They end ahead of the
// first that may have come from `input`.
std::string WordingOf(absl::string_view line, absl::string_view input);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_REPORT_FAILURE_TEXT_H_
