#include "engine/run_dir/difference_text.h"

#include <algorithm>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"

namespace cerebro {
namespace {

constexpr int kWidth = 44;
constexpr size_t kMaxRows = 8;
constexpr size_t kMaxNamedLines = 16;

std::vector<std::string> Wrap(absl::string_view bytes, bool is_cut) {
  std::vector<std::string> rows = {""};
  bool has_ended = false;
  for (const char& c : bytes) {
    const std::string shown =
        c == '"' || c == '\'' ? std::string(1, c) : absl::CHexEscape({&c, 1});
    if (has_ended || rows.back().size() + shown.size() > kWidth)
      rows.emplace_back();
    rows.back() += shown;
    has_ended = c == '\n';
  }
  if (is_cut || rows.size() > kMaxRows) {
    rows.resize(std::min(rows.size(), kMaxRows));
    rows.emplace_back("...");
  }
  return rows;
}

}  // namespace

std::string TitleOf(const DifferenceRecord& record) {
  std::string title =
      record.kind == DifferenceRecord::kOfTime
          ? absl::StrFormat(
                "%d times slower (%.1f ms against %.3f ms)",
                record.micros / std::max<int64_t>(1, record.base_micros),
                record.micros / 1e3, record.base_micros / 1e3)
          : "another result";
  absl::string_view file;
  for (size_t i = 0; i < record.lines.size(); ++i) {
    if (i == kMaxNamedLines) return title + ", ...";
    absl::string_view line = record.lines[i];
    if (file.empty() || !absl::ConsumePrefix(&line, file))
      file = line.substr(0, line.rfind(':') + 1);
    absl::StrAppend(&title, i == 0 ? ", through " : ", ", line);
  }
  return title;
}

std::vector<ResultRow> RowsOf(const DifferenceRecord& record) {
  if (record.kind == DifferenceRecord::kOfTime) return {};
  const auto wrap = [&](const std::string& shown, int64_t size) {
    return Wrap(shown, record.offset + std::ssize(shown) < size);
  };
  std::vector<std::string> base = wrap(record.base_result, record.base_size);
  std::vector<std::string> now = wrap(record.result, record.size);
  std::vector<ResultRow> rows(std::max(base.size(), now.size()));
  base.resize(rows.size());
  now.resize(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) rows[i] = {base[i], now[i]};
  return rows;
}

std::string SideBySide(const DifferenceRecord& record) {
  const std::vector<ResultRow> rows = RowsOf(record);
  if (rows.empty()) return "";
  const std::string from =
      record.offset > 0 ? absl::StrCat(", from byte ", record.offset) : "";
  std::string text = absl::StrFormat(
      "%-*s   this build: %d bytes\n", kWidth,
      absl::StrCat("base: ", record.base_size, " bytes", from), record.size);
  for (const ResultRow& row : rows)
    absl::StrAppendFormat(&text, "%-*s %c %s\n", kWidth, row.base,
                          row.base == row.now ? ' ' : '|', row.now);
  return text;
}

}  // namespace cerebro
