#include "engine/report/failure_text.h"

#include <algorithm>
#include <csignal>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace cerebro {
namespace {

using absl::StrContains;

constexpr auto kNotFound = absl::string_view::npos;
constexpr absl::string_view kUbsanMark = ": runtime error: ";

// How far ahead of the report a message may begin: if it only names a place, if
// it tells of a failure, and if it is GoogleTest's, which prints values. For
// the second, the indented lines of a backtrace do not count.
constexpr int kPlaceLines = 3;
constexpr int kFailureLines = 60;
constexpr int kTestFailureLines = 2000;

// Takes the last line off `text`.
absl::string_view PopLine(absl::string_view& text) {
  const size_t start =
      text.size() < 2 ? 0 : text.rfind('\n', text.size() - 2) + 1;
  const absl::string_view line = text.substr(start);
  text = text.substr(0, start);
  return line;
}

absl::string_view FirstLines(absl::string_view text, int count) {
  size_t end = 0;
  while (count-- > 0) end = std::min(text.find('\n', end), text.size() - 1) + 1;
  return text.substr(0, end);
}

bool IsUbsanLine(absl::string_view line) {
  return StrContains(line, kUbsanMark) && !absl::StartsWith(line, "panic: ");
}

bool IsGoPanic(absl::string_view line) {
  return absl::StartsWith(line, "panic: ") ||
         absl::StartsWith(line, "fatal error: ");
}

bool IsErrorLine(absl::string_view line, const Outcome& outcome) {
  if (outcome.unannounced) return IsUbsanLine(line);
  if (SummaryText(outcome.ending) != nullptr)
    return StrContains(line, "ERROR: libFuzzer: ");
  const absl::string_view lead = line.substr(0, line.find("Sanitizer: "));
  return IsUbsanLine(line) ||
         (lead.size() < line.size() &&
          (StrContains(lead, "ERROR: ") || StrContains(lead, "WARNING: ")));
}

bool LeadsIntoError(absl::string_view line) {
  return line == "\n" || absl::EndsWith(line, "========\n") ||
         absl::EndsWith(line, ":DEADLYSIGNAL\n") ||
         absl::StartsWith(line, "ALARM: working on");
}

// Rust panics a second time where the first cannot unwind any further.
bool IsSecondPanic(absl::string_view text) {
  const absl::string_view start = FirstLines(text, 2);
  return StrContains(start, "panic in a function that cannot unwind") ||
         StrContains(start, "panic in a destructor during cleanup");
}

// Rust gives the place on a line of its own, ahead of "assertion failed".
size_t StartWithPanicLine(absl::string_view ahead) {
  const size_t start = ahead.size();
  for (int back = 0; !ahead.empty() && back < kPlaceLines; ++back) {
    if (StrContains(PopLine(ahead), "panicked at")) return ahead.size();
  }
  return start;
}

// Where the message at the end of `output` begins; its size if there is none.
size_t MessageStart(absl::string_view output, bool is_deliberate) {
  size_t start = output.size();
  absl::string_view text = output;
  int unindented = 0;
  for (int back = 0; !text.empty() &&
                     back < (is_deliberate ? kTestFailureLines : kPlaceLines);
       ++back) {
    const absl::string_view line = PopLine(text);
    if (absl::EndsWith(line, ": Failure\n") ||
        (unindented < kFailureLines && TellsOfFailure(line) &&
         !IsSecondPanic(output.substr(text.size()))))
      return PlaceIn(line).empty() ? StartWithPanicLine(text) : text.size();
    if (!absl::StartsWith(line, " ")) ++unindented;
    if (is_deliberate && back < kPlaceLines && start == output.size() &&
        !PlaceIn(line).empty())
      start = text.size();
  }
  return start;
}

}  // namespace

bool FailureText::is_ubsan() const { return StrContains(head, kUbsanMark); }

bool FailureText::is_go_panic() const { return IsGoPanic(message); }

FailureText SplitFailure(const Outcome& outcome, absl::string_view output) {
  absl::string_view before = output;
  absl::string_view line;
  while (!before.empty() && !IsErrorLine(line, outcome)) line = PopLine(before);
  // A death that no handler saw is UBSan's only if UBSan's exit code says so:
  // GCC's runtime calls no one back.
  const bool has_error = IsErrorLine(line, outcome) &&
                         (!outcome.unannounced || outcome.exit_code == 1);
  const size_t body = has_error ? before.size() + line.size() : output.size();
  if (!has_error) before = output;
  for (absl::string_view rest = before;
       !rest.empty() && LeadsIntoError(PopLine(rest));)
    before = rest;
  FailureText text = {{},
                      output.substr(before.size(), body - before.size()),
                      output.substr(body)};
  if (absl::string_view(ArtifactKind(outcome.ending)) != "crash" ||
      text.is_ubsan())
    return text;

  text.message =
      before.substr(MessageStart(before, IsDeliberate(outcome, text)));
  absl::string_view ahead = before;
  text.reason = TellsOfFailure(text.message) ? FirstLines(text.message, 2)
                                             : PopLine(ahead);
  if (before.rfind("\ngoroutine ") == kNotFound) return text;
  for (absl::string_view rest = before; !rest.empty();) {
    if (IsGoPanic(PopLine(rest)))
      return {before.substr(rest.size()), text.head, text.body};
  }
  return text;
}

bool IsDeliberate(const Outcome& outcome, const FailureText& text) {
  if (text.is_go_panic())
    return !absl::StartsWith(text.message, "panic: runtime error");
  const uint64_t signal = outcome.unannounced ? outcome.signal : outcome.detail;
  if (outcome.ending == Ending::kDeadlySignal)
    return signal == SIGABRT || signal == SIGILL || signal == SIGTRAP;
  return !text.is_ubsan() && (outcome.ending == Ending::kTargetExited ||
                              StrContains(text.head, "Sanitizer: ABRT") ||
                              StrContains(text.head, "Sanitizer: ILL") ||
                              StrContains(text.head, "Sanitizer: TRAP"));
}

std::string PlaceIn(absl::string_view text) {
  const absl::string_view line = text.substr(0, text.find('\n'));
  std::string place;
  size_t path = 0;
  for (size_t at = 0; at < line.size(); ++at) {
    if (!StrContains(" \t:([]'\"`,=", line[at])) continue;
    const absl::string_view word = line.substr(path, at - path);
    const absl::string_view rest = line.substr(at + 1);
    const absl::string_view number =
        rest.substr(0, rest.find_first_not_of("0123456789"));
    const size_t dot = word.rfind('.');
    if ((line[at] == ':' || line[at] == '(') && !number.empty() &&
        dot != kNotFound && dot + 1 < word.size() &&
        absl::ascii_isalpha(word[dot + 1])) {
      place = absl::StrCat(word, ":", number);
      // Only an old Rust puts the place behind the user's own words.
      if (!StrContains(line, "panicked at '")) break;
    }
    path = at + 1;
  }
  return place;
}

bool TellsOfFailure(absl::string_view text) {
  constexpr absl::string_view kSigns[] = {
      "assertion",   "assert failed",    "check failed",      ": failure",
      "panicked at", "terminate called", "uncaught exception"};
  const std::string line =
      absl::AsciiStrToLower(text.substr(0, text.find('\n')));
  return std::any_of(
      std::begin(kSigns), std::end(kSigns),
      [&](absl::string_view sign) { return StrContains(line, sign); });
}

std::string WordingOf(absl::string_view line, absl::string_view input) {
  constexpr size_t kShortestWord = 3;
  constexpr size_t kLongestWording = 120;
  std::string words;
  for (absl::string_view word :
       absl::StrSplit(line, absl::ByAnyChar(" \t\r\n:;,'\"`()[]!?"))) {
    absl::ConsumeSuffix(&word, ".");
    if (word.size() < kShortestWord || !absl::ascii_isalpha(word[0]) ||
        !std::all_of(word.begin() + 1, word.end(), absl::ascii_islower))
      continue;
    if (words.size() + word.size() > kLongestWording ||
        StrContains(input, word))
      break;
    absl::StrAppend(&words, word, " ");
  }
  return words;
}

}  // namespace cerebro
