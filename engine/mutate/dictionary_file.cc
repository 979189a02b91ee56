#include "engine/mutate/dictionary_file.h"

#include <algorithm>

#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "engine/base/log.h"
#include "engine/base/status_macros.h"
#include "engine/base/text.h"

namespace cerebro {
namespace {

// Reads at most `max_digits` digits off `text`. Returns -1 if there is none.
int ConsumeNumber(absl::string_view& text, int base, int max_digits) {
  const absl::string_view digits("0123456789abcdef", base);
  int value = -1;
  for (; max_digits > 0 && !text.empty(); --max_digits) {
    const size_t digit = digits.find(absl::ascii_tolower(text[0]));
    if (digit == absl::string_view::npos) break;
    value = (value < 0 ? 0 : value * base) + digit;
    text.remove_prefix(1);
  }
  return value;
}

// `text` starts right after a backslash.
absl::StatusOr<char> ConsumeEscape(absl::string_view& text) {
  constexpr absl::string_view kNames = "\\\"'?abefnrtv";
  constexpr absl::string_view kValues = "\\\"'?\a\b\x1B\f\n\r\t\v";
  if (text.empty()) {
    return absl::InvalidArgumentError("the closing quote is missing");
  }
  if (const size_t at = kNames.find(text[0]); at != absl::string_view::npos) {
    text.remove_prefix(1);
    return kValues[at];
  }
  if (absl::ConsumePrefix(&text, "x")) {
    const int value = ConsumeNumber(text, 16, 2);
    if (value >= 0) return static_cast<char>(value);
    return absl::InvalidArgumentError("\\x needs hex digits, as in \\x0A");
  }
  const int value = ConsumeNumber(text, 8, 3);
  if (value > 0xFF) {
    return absl::InvalidArgumentError("an octal escape is above \\377");
  }
  if (value >= 0) return static_cast<char>(value);
  return absl::InvalidArgumentError(
      absl::StrCat("unknown escape \\", Printable(text.substr(0, 1)),
                   "; write a backslash as \\\\"));
}

// Whether a quote with `rest` behind it ends the value. libFuzzer takes the
// last quote of a line that ends in one, so "a"b" and ""#" are values. A
// comment that holds quotes itself must therefore start after a space.
bool EndsValue(absl::string_view rest) {
  const absl::string_view trimmed = absl::StripLeadingAsciiWhitespace(rest);
  if (trimmed.empty()) return true;
  if (trimmed[0] != '#') return false;
  if (!absl::EndsWith(trimmed, "\"")) return true;
  return trimmed.size() < rest.size() &&
         std::count(trimmed.begin(), trimmed.end(), '"') % 2 == 0;
}

absl::StatusOr<std::string> ParseEntry(absl::string_view line) {
  const size_t quote = line.find('"');
  if (quote == absl::string_view::npos) {
    return absl::InvalidArgumentError(
        "expected a value in straight double quotes, as in name=\"value\"");
  }
  line.remove_prefix(quote + 1);
  std::string value;
  bool has_bare_quote = false;
  while (!line.empty()) {
    char c = line[0];
    line.remove_prefix(1);
    if (c == '"') {
      if (EndsValue(line)) return value;
      has_bare_quote = true;
    } else if (c == '\\') {
      CEREBRO_ASSIGN_OR_RETURN(escaped, ConsumeEscape(line));
      c = escaped;
    }
    value.push_back(c);
  }
  return absl::InvalidArgumentError(
      has_bare_quote ? "text follows the closing quote; start a comment with #"
                     : "the closing quote is missing");
}

}  // namespace

DictionaryFile ParseDictionary(absl::string_view content) {
  constexpr size_t kShownProblems = 10;
  constexpr size_t kShownLength = 80;
  const std::string text = NormalizeText(content);
  DictionaryFile dictionary;
  size_t number = 0;
  for (absl::string_view line : absl::StrSplit(text, '\n')) {
    ++number;
    absl::ConsumePrefix(&line, "\xEF\xBB\xBF");  // From joining files.
    line = absl::StripAsciiWhitespace(line);
    if (line.empty() || line[0] == '#') continue;
    absl::StatusOr<std::string> entry = ParseEntry(line);
    if (entry.ok()) {
      if (!entry->empty()) dictionary.entries.push_back(*std::move(entry));
    } else if (++dictionary.bad_lines <= kShownProblems) {
      dictionary.problems.push_back(
          absl::StrCat("error in line ", number, "\n\t\t",
                       Printable(line.substr(0, kShownLength)), "\n",
                       entry.status().message()));
    }
  }
  return dictionary;
}

std::string FormatDictionaryEntry(absl::string_view entry) {
  std::string text = "\"";
  for (char c : entry) {
    if (c == '"' || c == '\\') text.push_back('\\');
    if (absl::ascii_isprint(c)) {
      text.push_back(c);
    } else {
      absl::StrAppendFormat(&text, "\\x%02X", static_cast<uint8_t>(c));
    }
  }
  return text + '"';
}

}  // namespace cerebro
