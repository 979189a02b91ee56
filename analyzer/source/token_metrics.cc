#include "analyzer/source/token_metrics.h"

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <optional>
#include <string>

#include "absl/strings/str_replace.h"
#include "absl/strings/string_view.h"
#include "analyzer/source/cursor.h"

namespace cerebro::source {
namespace {

constexpr double kVolumePerBug = 3000;  // Halstead's B = V / 3000.

struct Token {
  std::string text;
  unsigned offset;
};

bool IsOneOf(absl::string_view text,
             std::initializer_list<absl::string_view> texts) {
  return std::find(texts.begin(), texts.end(), text) != texts.end();
}

// Tells apart the inclusions of one file, in which different branches may be
// active. Clang numbers the bytes of all inclusions in one sequence, and sets
// the top bit of a location inside a macro.
std::optional<unsigned> InclusionOf(CXSourceLocation location) {
  if (location.int_data == 0 || location.int_data >> 31 != 0) {
    return std::nullopt;
  }
  return location.int_data - PositionOf(location).offset;
}

// Removes line continuations.
std::string Splice(absl::string_view text) {
  if (text.find('\\') == absl::string_view::npos) return std::string{text};
  return absl::StrReplaceAll(text, {{"\\\r\n", ""}, {"\\\n", ""}});
}

// Returns the tokens from `begin` to `end`, without comments and directives.
std::vector<Token> Tokenize(CXTranslationUnit unit, CXFile file, unsigned begin,
                            unsigned end) {
  size_t size = 0;
  const char* contents = clang_getFileContents(unit, file, &size);
  if (contents == nullptr || begin >= end || end > size) return {};
  CXToken* raw = nullptr;
  unsigned count = 0;
  clang_tokenize(unit,
                 clang_getRange(clang_getLocationForOffset(unit, file, begin),
                                clang_getLocationForOffset(unit, file, end)),
                 &raw, &count);
  std::vector<Token> tokens;
  bool in_directive = false;
  unsigned previous_end = begin;
  for (unsigned i = 0; i < count; ++i) {
    const CXSourceRange extent = clang_getTokenExtent(unit, raw[i]);
    const unsigned offset = PositionOf(clang_getRangeStart(extent)).offset;
    if (offset < previous_end || offset >= end) break;
    if (in_directive) {
      const std::string gap =
          Splice({contents + previous_end, offset - previous_end});
      in_directive = gap.find_first_of("\r\n") == std::string::npos;
    }
    previous_end = PositionOf(clang_getRangeEnd(extent)).offset;
    if (clang_getTokenKind(raw[i]) == CXToken_Comment) continue;
    std::string text = Splice({contents + offset, previous_end - offset});
    in_directive |= text == "#" || text == "%:";
    if (!in_directive) tokens.push_back({std::move(text), offset});
  }
  clang_disposeTokens(unit, raw, count);
  return tokens;
}

// Whether the `&&` at `index` joins two conditions.
bool IsLogicalAnd(const std::vector<Token>& tokens, size_t index,
                  const TokenHints& hints) {
  if (index == 0 || index + 1 == tokens.size()) return false;
  const Token& next = tokens[index + 1];
  return !hints.names.contains(next.offset) &&
         !IsOneOf(next.text, {")", ",", ">", ">>", ";", "{", "=", "["}) &&
         !IsOneOf(tokens[index - 1].text, {"auto", "const"}) &&
         // A pack of references, unlike a fold, is followed by more than ")".
         (next.text != "..." || index + 2 == tokens.size() ||
          IsOneOf(tokens[index + 2].text, {")", "&&"}));
}

bool IsBranch(const std::vector<Token>& tokens, size_t index,
              const TokenHints& hints) {
  const bool is_cxx = hints.is_cxx;
  const Token& token = tokens[index];
  if (token.offset < hints.code_start) return false;
  if (index > 0 && is_cxx && tokens[index - 1].text == "operator") return false;
  if (token.text == "&&" || (is_cxx && token.text == "and")) {
    return IsLogicalAnd(tokens, index, hints);
  }
  return IsOneOf(token.text, {"if", "for", "while", "case", "||", "?"}) ||
         (is_cxx && IsOneOf(token.text, {"catch", "or"}));
}

// Operators and operands need no telling apart: the volume uses their sums.
double HalsteadBugs(const std::vector<Token>& tokens) {
  absl::flat_hash_set<absl::string_view> distinct;
  size_t length = 0;
  for (const Token& token : tokens) {
    if (IsOneOf(token.text, {")", "]", "}"})) continue;  // A pair counts once.
    ++length;
    distinct.insert(token.text);
  }
  return length == 0 ? 0 : length * std::log2(distinct.size()) / kVolumePerBug;
}

}  // namespace

TokenMeter::TokenMeter(CXTranslationUnit unit) : unit_(unit) {
  CXSourceRangeList* list = clang_getAllSkippedRanges(unit);
  for (unsigned i = 0; i < list->count; ++i) {
    const CXSourceLocation begin = clang_getRangeStart(list->ranges[i]);
    if (const std::optional<unsigned> inclusion = InclusionOf(begin)) {
      inactive_[*inclusion].push_back(
          {PositionOf(begin).offset,
           PositionOf(clang_getRangeEnd(list->ranges[i])).offset});
    }
  }
  clang_disposeSourceRangeList(list);
}

std::vector<TokenMeter::Range> TokenMeter::LeftOut(
    CXCursor function, const TokenHints& hints) const {
  const Position start = StartOf(function);
  const Position end = EndOf(function);
  std::vector<Range> ranges;
  const auto it = inactive_.find(
      InclusionOf(clang_getRangeEnd(clang_getCursorExtent(function)))
          .value_or(
              InclusionOf(clang_getCursorLocation(function)).value_or(0)));
  if (it != inactive_.end()) {
    for (const Range& range : it->second) {
      if (range.end > start.offset && range.begin < end.offset) {
        ranges.push_back(range);
      }
    }
  }
  for (const CXCursor nested : hints.nested) {
    const Position begin = StartOf(nested);
    // One that a macro supplies has no tokens here: its extent is the whole
    // use of the macro, and starts with the macro's name.
    const bool from_macro =
        !InclusionOf(clang_getRangeStart(clang_getCursorExtent(nested))) &&
        InclusionOf(clang_getRangeEnd(clang_getCursorExtent(nested)));
    if (!from_macro && clang_File_isEqual(begin.file, start.file)) {
      ranges.push_back({begin.offset, EndOf(nested).offset});
    }
  }
  std::sort(ranges.begin(), ranges.end(),
            [](const Range& a, const Range& b) { return a.begin < b.begin; });
  return ranges;
}

Metrics TokenMeter::Measure(CXCursor function, const TokenHints& hints) const {
  Position start = StartOf(function);
  const Position end = EndOf(function);
  if (!clang_File_isEqual(start.file, end.file)) {
    start.offset = hints.code_start;
  }
  std::vector<Token> tokens;
  const std::vector<Range> left_out = LeftOut(function, hints);
  auto range = left_out.begin();
  for (Token& token : Tokenize(unit_, end.file, start.offset, end.offset)) {
    while (range != left_out.end() && range->end <= token.offset) ++range;
    if (range == left_out.end() || token.offset < range->begin) {
      tokens.push_back(std::move(token));
    }
  }
  Metrics metrics = {1, HalsteadBugs(tokens)};
  for (size_t i = 0; i < tokens.size(); ++i) {
    metrics.cyclomatic += IsBranch(tokens, i, hints);
  }
  return metrics;
}

}  // namespace cerebro::source
