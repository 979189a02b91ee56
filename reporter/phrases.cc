#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "engine/base/files.h"
#include "reporter/render.h"

namespace cerebro::reporter {

std::string Grouped(double number) {
  std::string text = absl::StrFormat("%.0f", std::max(0.0, number));
  for (size_t at = text.size(); at > 3;) text.insert(at -= 3, 1, ',');
  return text;
}

std::string Duration(double seconds) {
  const auto s = static_cast<int64_t>(seconds);
  if (s < 10) return absl::StrFormat("%.1f s", seconds);
  if (s < 120) return absl::StrCat(s, " s");
  if (s < 3600) return absl::StrFormat("%d min %02d s", s / 60, s % 60);
  return absl::StrFormat("%d h %02d min", s / 3600, s / 60 % 60);
}

std::string Percent(size_t part, size_t whole) {
  return absl::StrFormat("%.1f%%", whole > 0 ? 100.0 * part / whole : 0);
}

std::string PlaceText(const Place& place) {
  return place.line > 0 ? absl::StrCat(place.file, ":", place.line)
                        : place.file;
}

std::string Preview(absl::string_view bytes, size_t limit) {
  std::string text;
  for (char c : bytes.substr(0, limit)) {
    if (c == '\n' || c == '\\') {
      text += c == '\n' ? "\\n" : "\\\\";
    } else if (absl::ascii_isprint(c)) {
      text += c;
    } else {
      absl::StrAppendFormat(&text, "\\x%02x", static_cast<uint8_t>(c));
    }
  }
  return bytes.size() > limit ? text + "..." : text;
}

std::string PreviewFile(const std::string& path, size_t limit) {
  return Preview(ReadFileStart(path, limit + 1).value_or(""), limit);
}

std::string Counted(size_t count, const char* noun) {
  return absl::StrCat(Grouped(count), " ", noun, count == 1 ? "" : "s");
}

std::string Behind(const BlockingCondition& condition) {
  return Counted(condition.lines, "line") +
         (condition.functions > 0
              ? ", " + Counted(condition.functions, "function")
              : "");
}

std::string Shortened(const std::string& code) {
  constexpr size_t kMaxBytes = 120;
  return code.size() > kMaxBytes ? code.substr(0, kMaxBytes) + "..." : code;
}

}  // namespace cerebro::reporter
