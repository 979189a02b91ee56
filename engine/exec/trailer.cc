#include "engine/exec/trailer.h"

#include <algorithm>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace cerebro {
namespace {

constexpr absl::string_view kMark = "\n#cerebro-trailer ";
constexpr absl::string_view kVersion = "1 ";

// By kind. A number follows each equals sign.
constexpr absl::string_view kForms[] = {
    "fast-heap", "alloc how= nth= call= build=", "uninit use= fill= bytes=",
    "growth copies= head= unit= middle= closer= number="};

std::vector<absl::string_view> WordsOf(absl::string_view line) {
  return absl::StrSplit(line, ' ');
}

}  // namespace

std::optional<Trailer> Trailer::Parse(absl::string_view text) {
  if (!absl::ConsumePrefix(&text, kMark) ||
      !absl::ConsumePrefix(&text, kVersion))
    return std::nullopt;
  auto words = WordsOf(absl::StripTrailingAsciiWhitespace(text));
  for (size_t kind = 0; kind < std::size(kForms); ++kind) {
    const auto form = WordsOf(kForms[kind]);
    if (words[0] != form[0] || words.size() != form.size()) continue;
    Trailer trailer = {static_cast<Kind>(kind)};
    for (size_t i = 1; i < form.size(); ++i) {
      if (!absl::ConsumePrefix(&words[i], form[i]) ||
          !absl::SimpleAtoi(words[i], &trailer.numbers[i - 1]))
        return std::nullopt;
    }
    return trailer;
  }
  return std::nullopt;
}

std::string Trailer::Text() const {
  const auto form = WordsOf(kForms[kind]);
  std::string text = absl::StrCat(kMark, kVersion, form[0]);
  for (size_t i = 1; i < form.size(); ++i)
    absl::StrAppend(&text, " ", form[i], numbers[i - 1]);
  return text + "\n";
}

// An editor may have changed the white space behind it.
absl::string_view BodyOf(absl::string_view input) {
  const size_t start = input.size() - std::min(input.size(), Trailer::kMaxSize);
  const absl::string_view end =
      absl::StripTrailingAsciiWhitespace(input.substr(start));
  const size_t line = end.rfind('\n');
  return line != end.npos && end.substr(line, kMark.size()) == kMark
             ? input.substr(0, start + line)
             : input;
}

}  // namespace cerebro
