#include "engine/aim/focus.h"

#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "analyzer/lines/names.h"
#include "analyzer/lines/source_file.h"
#include "engine/aim/line_index.h"
#include "engine/base/files.h"
#include "engine/base/log.h"

namespace cerebro {
namespace {

// At the commas that are not in a function's brackets.
std::vector<absl::string_view> SplitItems(absl::string_view list) {
  std::vector<absl::string_view> items;
  int depth = 0;
  for (size_t begin = 0, at = 0; at <= list.size(); ++at) {
    if (at < list.size() && (list[at] != ',' || depth > 0)) {
      depth +=
          absl::StrContains("(<", list[at]) - absl::StrContains(")>", list[at]);
      continue;
    }
    items.push_back(absl::StripAsciiWhitespace(list.substr(begin, at - begin)));
    begin = at + 1;
  }
  std::erase(items, "");
  return items;
}

bool AddLines(const LineIndex& index, Aim& aim) {
  const size_t known = aim.lines.size();
  const std::string here = JoinPath(CurrentDirectory(), "");
  std::optional<SourceOnDisk> source;
  uint32_t last_file = UINT32_MAX;
  for (const auto& [line, code] : index) {
    const LineTable::File& file = aim.map.lines().files()[line.file];
    if (std::exchange(last_file, line.file) != line.file)
      source = ReadSource(file);
    AimedLine added = {
        file.path.substr(absl::StartsWith(file.path, here) ? here.size() : 0),
        file.path, line.line};
    if (source && line.line <= source->lines.size())
      added.text = source->lines[line.line - 1];
    added.spots = SpotsOf(aim.map, code);
    added.owner = code.owner;
    if (!added.spots.empty()) aim.lines.push_back(std::move(added));
  }
  return aim.lines.size() > known;
}

// A path may leave out the folders above it, and may name a folder.
bool AddFile(absl::string_view name, uint32_t first, uint32_t last, Aim& aim) {
  const std::string whole = NormalPath(AbsolutePath(name));
  const std::string end =
      JoinPath("/", absl::StripPrefix(NormalPath(name), "/"));
  const bool may_be_folder = !absl::StrContains(NameOf(end), '.');
  std::vector<bool> is_wanted;
  const auto wants_line = [&](SourceLine line, const std::string&) {
    const std::vector<LineTable::File>& files = aim.map.lines().files();
    while (is_wanted.size() < files.size()) {
      const LineTable::File& file = files[is_wanted.size()];
      const std::string path = "/" + file.path;
      is_wanted.push_back(file.path == whole || absl::EndsWith(path, end) ||
                          (may_be_folder && !file.is_system &&
                           (absl::StartsWith(file.path, whole + "/") ||
                            absl::StrContains(path, end + "/"))));
    }
    return is_wanted[line.file] && line.line >= first && line.line <= last;
  };
  const auto wants_file = [&](absl::string_view it) {
    return may_be_folder || it == NameOf(end);
  };
  return AddLines(IndexLines(aim.map, wants_file, wants_line), aim);
}

absl::Status AddItem(absl::string_view item, bool has_lines, Aim& aim) {
  const size_t colon = item.rfind(':');
  const bool has_range = colon != item.npos && colon + 1 < item.size() &&
                         absl::ascii_isdigit(item[colon + 1]);
  const bool is_path = has_range || (item.find_first_of("./") != item.npos &&
                                     item.find_first_of("(:") == item.npos);
  if (!is_path && AddFunction(item, aim)) return absl::OkStatus();
  uint32_t first = 1;
  uint32_t last = UINT32_MAX;
  if (has_range) {
    const absl::string_view range = item.substr(colon + 1);
    const size_t dash = range.find('-');
    if (!absl::SimpleAtoi(range.substr(0, dash), &first) ||
        !absl::SimpleAtoi(range.substr(dash + 1), &last) || last < first) {
      return absl::InvalidArgumentError(absl::StrCat(
          "'", Printable(item), "' has no range like FILE:12 or FILE:12-40"));
    }
  }
  if (is_path && !has_lines) return absl::InvalidArgumentError(kNoLines);
  if (is_path &&
      AddFile(item.substr(0, has_range ? colon : item.npos), first, last, aim))
    return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("'", Printable(item),
                   "' names no instrumented code; give a function, a "
                   "file, a folder with its slash, or lines that have code"));
}

}  // namespace

bool AddFunction(absl::string_view name, Aim& aim) {
  absl::flat_hash_map<const void*, bool> answers;
  const auto wants_line = [&](SourceLine, const std::string& owner) {
    const auto [entry, is_new] = answers.try_emplace(&owner, false);
    if (is_new) entry->second = IsCalled(owner, name);
    return entry->second;
  };
  if (AddLines(IndexLines(
                   aim.map, [](absl::string_view) { return true; }, wants_line),
               aim))
    return true;
  AimedLine entry = {std::string(name), ""};
  for (FunctionId id = 0; id < aim.map.functions().size(); ++id) {
    if (IsCalled(aim.map.functions()[id].symbol, name) &&
        !aim.map.Flow(id).blocks.empty())
      entry.spots.push_back({id, 0});
  }
  if (entry.spots.empty()) return false;
  aim.lines.push_back(std::move(entry));
  return true;
}

absl::Status AddFocus(absl::string_view list, bool has_lines, Aim& aim) {
  absl::Status status;
  for (const absl::string_view item : SplitItems(list)) {
    if (status.ok()) status = AddItem(item, has_lines, aim);
  }
  return status;
}

}  // namespace cerebro
