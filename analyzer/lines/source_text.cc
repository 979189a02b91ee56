#include "analyzer/lines/source_text.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"

namespace cerebro {
namespace {

// How far a search from one line goes, so that a diff takes linear time.
constexpr uint32_t kMaxLinesSearched = 1000;

bool IsWordCharacter(char c) { return absl::ascii_isalnum(c) || c == '_'; }

// "if" for "#  ifdef A", and so on; empty if it is no directive.
absl::string_view DirectiveOf(absl::string_view code) {
  code = absl::StripLeadingAsciiWhitespace(code);
  if (!absl::ConsumePrefix(&code, "#")) return "";
  return absl::StripLeadingAsciiWhitespace(code).substr(0, 2);
}

// The last word ahead of the first of those characters.
std::string NameBefore(absl::string_view code, const char* characters) {
  const std::vector<absl::string_view> words =
      WordsOf(code.substr(0, code.find_first_of(characters)));
  return words.empty() || absl::ascii_isdigit(words.back()[0])
             ? ""
             : std::string(words.back());
}

}  // namespace

std::string CodeOf(absl::string_view line, bool& is_in_comment) {
  std::string code;
  char quote = 0;
  for (size_t i = 0; i < line.size(); ++i) {
    const absl::string_view pair = line.substr(i, 2);
    if (is_in_comment) {
      is_in_comment = pair != "*/";
      i += !is_in_comment;
    } else if (quote != 0) {
      if (line[i] == quote) code += std::exchange(quote, 0);
      i += line[i] == '\\';
    } else if (pair == "//") {
      break;
    } else if (pair == "/*") {
      is_in_comment = true;
      code += ' ';
      ++i;
    } else {
      // Not the mark in 1'000.
      if (line[i] == '"' ||
          (line[i] == '\'' && (i == 0 || !absl::ascii_isxdigit(line[i - 1]))))
        quote = line[i];
      code += line[i];
    }
  }
  absl::StripTrailingAsciiWhitespace(&code);
  return code;
}

std::vector<absl::string_view> WordsOf(absl::string_view code) {
  std::vector<absl::string_view> words;
  for (auto at = code.begin(); at != code.end();) {
    const auto begin = std::find_if(at, code.end(), IsWordCharacter);
    at = std::find_if_not(begin, code.end(), IsWordCharacter);
    if (at != begin) words.emplace_back(&*begin, at - begin);
  }
  return words;
}

bool HasSubstance(absl::string_view code) {
  const std::vector<absl::string_view> words = WordsOf(code);
  if (DirectiveOf(code) == "en") return false;
  return code.find_first_of("\"'") != code.npos ||
         std::any_of(words.begin(), words.end(), [](absl::string_view it) {
           return it != "else" && it != "do";
         });
}

void SourceText::Add(uint32_t line, absl::string_view text) {
  // Behind a gap, the usual star tells of a comment.
  if (!code_.contains(line - 1)) {
    const absl::string_view start = absl::StripAsciiWhitespace(text);
    is_in_comment_ = start == "*" || absl::StartsWith(start, "* ") ||
                     absl::StartsWith(start, "** ") ||
                     absl::StartsWith(start, "*/");
  }
  code_.emplace_hint(code_.end(), line, CodeOf(text, is_in_comment_));
}

absl::string_view SourceText::Code(uint32_t line) const {
  const auto entry = code_.find(line);
  if (entry == code_.end()) return "";
  return entry->second;
}

bool SourceText::Lacks(uint32_t first, uint32_t end,
                       const char* characters) const {
  if (end - first > kMaxLinesSearched) return false;
  auto entry = code_.find(first);
  for (uint32_t line = first; line < end; ++line, ++entry) {
    if (entry == code_.end() || entry->first != line ||
        entry->second.find_first_of(characters) != std::string::npos)
      return false;
  }
  return true;
}

bool SourceText::Continues(uint32_t line) const {
  const absl::string_view before = Code(line - 1);
  return !before.empty() && DirectiveOf(before).empty() &&
         !absl::StrContains(";{}:", before.back());
}

uint32_t SourceText::FindDirective(uint32_t line, int step) const {
  const absl::string_view opens = step > 0 ? "if" : "en";
  const absl::string_view closes = step > 0 ? "en" : "if";
  int depth = 0;
  for (uint32_t i = 0; i < kMaxLinesSearched && code_.contains(line += step);
       ++i) {
    const absl::string_view directive = DirectiveOf(Code(line));
    if (depth == 0 && (directive == closes || directive == "el")) return line;
    depth += (directive == opens) - (directive == closes);
  }
  return 0;
}

std::pair<uint32_t, uint32_t> SourceText::BranchAround(uint32_t line) const {
  if (!DirectiveOf(Code(line)).empty()) return {};
  const uint32_t first = FindDirective(line, -1);
  const uint32_t last = first > 0 ? FindDirective(line, 1) : 0;
  return last > 0 ? std::pair(first, last) : std::pair(0U, 0U);
}

std::string SourceText::NameDefinedAt(uint32_t line) const {
  uint32_t first = line;
  while (line - first < kMaxLinesSearched &&
         absl::EndsWith(Code(first - 1), "\\"))
    --first;
  if (const absl::string_view directive = DirectiveOf(Code(first));
      !directive.empty()) {
    const std::vector<absl::string_view> words = WordsOf(Code(first));
    return directive == "de" && words.size() > 1 ? std::string(words[1]) : "";
  }
  // The declaration starts at the margin.
  while (line - first < kMaxLinesSearched && code_.contains(first) &&
         (Code(first).empty() || !IsWordCharacter(Code(first)[0])))
    --first;
  const absl::string_view head = Code(first);
  const auto declares_data = [](absl::string_view code) {
    const size_t mark = code.find_first_of("(=[");
    return !code.empty() && (mark == code.npos || code[mark] != '(');
  };
  if (!declares_data(head) || !IsWordCharacter(head[0])) return "";
  if (absl::StrContains(head, '=')) return NameBefore(head, "=[");
  return declares_data(Code(line)) ? NameBefore(Code(line), "=[,;{") : "";
}

}  // namespace cerebro
