#include "engine/tree/snippets.h"

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "engine/base/characters.h"

namespace cerebro {
namespace {

// The mutator finds anything shorter by itself.
constexpr size_t kLeastSize = 4;
// Tcl's test suites hold their scripts in braces, up to this deep.
constexpr size_t kMaxBraceDepth = 3;
constexpr size_t kMaxRawDelimiter = 16;  // As in C++.

void Add(absl::string_view bytes, size_t offset, std::vector<Snippet>& out) {
  if (bytes.size() >= kLeastSize) out.push_back({std::string(bytes), offset});
}

// An escape that C lacks stays as it is.
std::string Unescape(absl::string_view text) {
  std::string value;
  return absl::CUnescape(text, &value) ? value : std::string(text);
}

class LiteralScanner {
 public:
  explicit LiteralScanner(absl::string_view text) : text_(text), rest_(text) {}

  std::vector<Snippet> Scan() {
    for (SkipBlanks(); !rest_.empty(); SkipBlanks()) {
      const size_t offset = text_.size() - rest_.size();
      const std::optional<std::string> value = TakeString();
      const std::optional<char> byte = value ? ByteOf(*value) : TakeNumber();
      SkipBlanks();
      if (value) Append(*value, offset, string_);
      if (byte) Append({&*byte, 1}, offset, list_);
      const bool has_comma = absl::ConsumePrefix(&rest_, ",");
      if (!value || has_comma) Finish(string_);
      if (!byte || !has_comma) Finish(list_);
    }
    Finish(string_);
    Finish(list_);
    return std::move(found_);
  }

 private:
  static std::optional<char> ByteOf(const std::string& value) {
    return value.size() == 1 ? std::optional(value[0]) : std::nullopt;
  }

  static void Append(absl::string_view bytes, size_t offset, Snippet& to) {
    if (to.bytes.empty()) to.offset = offset;
    absl::StrAppend(&to.bytes, bytes);
  }

  void Finish(Snippet& snippet) {
    Add(snippet.bytes, snippet.offset, found_);
    snippet.bytes.clear();
  }

  // Takes `end` too, or else all that is left.
  absl::string_view TakeUpTo(absl::string_view end) {
    const absl::string_view taken = rest_.substr(0, rest_.find(end));
    rest_.remove_prefix(std::min(rest_.size(), taken.size() + end.size()));
    return taken;
  }

  void SkipBlanks() {
    for (;;) {
      rest_ = absl::StripLeadingAsciiWhitespace(rest_);
      if (absl::ConsumePrefix(&rest_, "/*")) {
        TakeUpTo("*/");
      } else if (absl::ConsumePrefix(&rest_, "//")) {
        TakeUpTo("\n");
      } else if (!absl::ConsumePrefix(&rest_, "\\\n")) {
        return;
      }
    }
  }

  std::optional<std::string> TakeString() {
    if (absl::StartsWith(rest_, "R\"")) {
      const size_t size = rest_.substr(2, kMaxRawDelimiter + 1).find('(');
      if (size != absl::string_view::npos) {
        const std::string end = absl::StrCat(")", rest_.substr(2, size), "\"");
        rest_.remove_prefix(size + 3);
        return std::string(TakeUpTo(end));
      }
    }
    for (const absl::string_view quotes : {R"(""")", "'''"}) {
      if (absl::ConsumePrefix(&rest_, quotes))
        return Unescape(TakeUpTo(quotes));
    }
    const char quote = rest_[0];
    if (quote != '"' && quote != '\'') return std::nullopt;
    size_t end = 1;
    while (end < rest_.size() && rest_[end] != quote && rest_[end] != '\n')
      end += rest_[end] == '\\' ? 2 : 1;
    const absl::string_view inside = rest_.substr(1, end - 1);
    rest_.remove_prefix(std::min(end + 1, rest_.size()));
    return Unescape(absl::StrReplaceAll(inside, {{"\\\n", ""}}));
  }

  // Takes a word or one character, whether or not it is a byte's value.
  std::optional<char> TakeNumber() {
    const size_t size =
        std::ranges::find_if_not(rest_, IsWordByte) - rest_.begin();
    const std::string word(rest_.substr(0, std::max<size_t>(1, size)));
    rest_.remove_prefix(word.size());
    if (!IsDigitByte(word[0])) return std::nullopt;
    const uint64_t number = strtoull(word.c_str(), nullptr, /*base=*/0);
    if (number > UINT8_MAX) return std::nullopt;
    return static_cast<char>(number);
  }

  const absl::string_view text_;
  absl::string_view rest_;
  Snippet string_, list_;  // Those that may still go on.
  std::vector<Snippet> found_;
};

void FindFences(absl::string_view text, std::vector<Snippet>& out) {
  std::optional<size_t> start;
  for (const absl::string_view line : absl::StrSplit(text, '\n')) {
    const absl::string_view mark =
        absl::StripAsciiWhitespace(line).substr(0, 3);
    if (mark != "```" && mark != "~~~") continue;
    const size_t offset = line.data() - text.data();
    if (start) Add(text.substr(*start, offset - *start), *start, out);
    start = start ? std::nullopt : std::optional(offset + line.size() + 1);
  }
}

// An indented line goes with those before it, even after a blank one.
void FindParagraphs(absl::string_view text, std::vector<Snippet>& out) {
  size_t start = 0;
  for (size_t at = 0; (at = text.find("\n\n", at)) != text.npos;) {
    ++at;
    if (at + 1 == text.size() || IsSpaceByte(text[at + 1])) continue;
    Add(text.substr(start, at - start), start, out);
    start = at + 1;
  }
  if (start > 0) Add(text.substr(start), start, out);
}

void FindBraces(absl::string_view text, std::vector<Snippet>& out) {
  std::vector<size_t> starts;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '{') starts.push_back(at + 1);
    if (text[at] != '}' || starts.empty()) continue;
    const size_t start = starts.back();
    if (starts.size() <= kMaxBraceDepth) {
      Add(absl::StripAsciiWhitespace(text.substr(start, at - start)), start,
          out);
    }
    starts.pop_back();
  }
}

}  // namespace

std::vector<Snippet> FindLiterals(absl::string_view text) {
  return LiteralScanner(text).Scan();
}

std::vector<Snippet> FindBlocks(absl::string_view text) {
  std::vector<Snippet> found;
  FindFences(text, found);
  FindParagraphs(text, found);
  FindBraces(text, found);
  return found;
}

}  // namespace cerebro
