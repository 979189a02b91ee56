#include "engine/aim/changed_lines.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "analyzer/lines/source_text.h"
#include "engine/aim/line_index.h"
#include "engine/aim/matching_source.h"
#include "engine/base/files.h"
#include "engine/base/status_macros.h"

namespace cerebro {
namespace {

constexpr size_t kLeastNameSize = 3;
constexpr size_t kMaxUses = 32;

bool IsHeader(absl::string_view path) {
  for (const char* end :
       {".h", ".hh", ".hpp", ".hxx", ".inc", ".inl", ".def"}) {
    if (absl::EndsWith(path, end)) return true;
  }
  return false;
}

bool RemovesCode(absl::string_view text) {
  SourceText source;
  uint32_t line = 0;
  for (absl::string_view it : absl::StrSplit(text, '\n')) {
    source.Add(++line, it);
    if (HasSubstance(source.Code(line))) return true;
  }
  return false;
}

bool IsSource(absl::string_view path) {
  for (const char* end : {".c", ".cc", ".cpp", ".cxx"}) {
    if (absl::EndsWith(path, end)) return true;
  }
  return IsHeader(path);
}

// Nor may such a comment reach over other lines.
bool IsOnlyComments(absl::string_view text) {
  SourceText source;
  uint32_t line = 0;
  bool is_open = false;
  for (const absl::string_view it : absl::StrSplit(text, '\n')) {
    source.Add(++line, it);
    CodeOf(it, is_open);
    if (!source.Code(line).empty() || absl::EndsWith(it, "\\")) return false;
  }
  const size_t close = text.find("*/");
  return !is_open && (close == text.npos || text.find("/*") < close);
}

bool ChangesOnlyComments(const ChangedFile& change) {
  std::string added;
  for (const auto& [number, line] : change.lines) {
    if (line.is_added) {
      absl::StrAppend(&added, line.text, "\n");
    } else if (!IsOnlyComments(std::exchange(added, ""))) {
      return false;
    }
  }
  return IsSource(change.path) && IsOnlyComments(added) &&
         std::ranges::all_of(change.removals, [](const auto& it) {
           return IsOnlyComments(it.second);
         });
}

// A changed line that defines a name, and has no code of its own.
struct Definition {
  size_t line;          // In the aim.
  std::string only_in;  // The file that can use it, or empty for all.
  size_t uses = 0;
};
using Definitions = absl::flat_hash_map<std::string, std::vector<Definition>>;

// Finds the code of one file's changed lines.
class FileResolver {
 public:
  FileResolver(Aim& aim, const LineIndex& index, const ChangedFile& change,
               const MatchingSource& match, Definitions& definitions)
      : aim_(aim), change_(change), definitions_(definitions) {
    for (const uint32_t file : match.files) {
      path_ = aim.map.lines().files()[file].path;
      for (auto it = index.lower_bound({file, 0});
           it != index.end() && it->first.file == file; ++it) {
        if (it->second.pieces.empty()) {
          uncounted_.insert(it->first.line);
        } else {
          coded_[it->first.line].push_back(&it->second);
        }
      }
    }
    for (size_t i = 0; i < match.lines.size(); ++i)
      source_.Add(i + 1, match.lines[i]);
    if (!match.lines.empty()) return;
    for (const auto& [number, line] : change.lines)
      source_.Add(number, line.text);
  }

  void Resolve() {
    std::set<uint32_t> done;
    for (const auto& [number, line] : change_.lines) {
      if (!line.is_added ||
          !(coded_.contains(number) || HasSubstance(source_.Code(number))))
        continue;
      done.insert(number);
      AddLine(number, line.text, /*is_removal=*/false);
    }
    for (const auto& [number, text] : change_.removals) {
      uint32_t end = number;
      while (change_.lines.contains(end) && change_.lines.at(end).is_added &&
             !done.contains(end))
        ++end;
      if (done.contains(end) || !RemovesCode(text)) continue;
      const auto line = change_.lines.find(number);
      AddLine(number, line != change_.lines.end() ? line->second.text : "",
              /*is_removal=*/true);
    }
  }

 private:
  void AddLine(uint32_t number, const std::string& text, bool is_removal) {
    AimedLine& line =
        aim_.lines.emplace_back(AimedLine{change_.path, path_, number, text});
    line.has_no_counters =
        uncounted_.contains(number) && !coded_.contains(number);
    if (line.has_no_counters) return;
    if (is_removal) line.note = "code was removed above it";
    const uint32_t coded = is_removal ? NeighbourOfRemoval(number)
                           : coded_.contains(number) ? number
                                                     : StandIn(number);
    if (coded == 0) return NoteDefinition(number, line);
    for (const LineCode* code : coded_[coded]) {
      const std::vector<Spot> spots = SpotsOf(aim_.map, *code);
      line.spots.insert(line.spots.end(), spots.begin(), spots.end());
      line.owner = code->owner;
    }
    if (coded != number && !is_removal)
      line.note = absl::StrCat("as line ", coded, " did");
  }

  void NoteDefinition(uint32_t number, AimedLine& line) const {
    if (path_.empty() && !IsHeader(change_.path)) return;
    if (!path_.empty()) line.note = "it has no code";
    const std::string name = source_.NameDefinedAt(number);
    if (name.size() < kLeastNameSize) return;
    const bool is_shared =
        IsHeader(change_.path) ||
        (!absl::StartsWith(source_.Code(number), "#") &&
         !absl::StrContains(source_.Code(number), "static") && name.size() > 8);
    definitions_[name].push_back(
        {aim_.lines.size() - 1, is_shared ? "" : path_});
  }

  // The nearest lines with code, before `number` and from it on; or 0.
  std::pair<uint32_t, uint32_t> Neighbours(uint32_t number) const {
    const auto next = coded_.lower_bound(number);
    return {next != coded_.begin() ? std::prev(next)->first : 0,
            next != coded_.end() ? next->first : 0};
  }

  bool AreOfOneFunction(uint32_t before, uint32_t after) const {
    return before > 0 && after > 0 &&
           coded_.at(before)[0]->owner == coded_.at(after)[0]->owner;
  }

  bool IsLeftOutByPreprocessor(uint32_t number) const {
    const auto [first, last] = source_.BranchAround(number);
    const uint32_t after = Neighbours(first).second;
    return first > 0 && (after == 0 || after > last);
  }

  // For a line whose code the optimiser has moved or folded away.
  uint32_t StandIn(uint32_t number) const {
    const auto [before, after] = Neighbours(number);
    if (IsLeftOutByPreprocessor(number) ||
        absl::StrContains(source_.Code(number), "#define"))
      return 0;
    if (AreOfOneFunction(before, after)) {
      return source_.Continues(number) || !source_.Lacks(number, after, "}")
                 ? before
                 : after;
    }
    if (after > 0 && source_.Lacks(number, after, "}#") &&
        (source_.Lacks(number, after, ";") ||
         (source_.Lacks(number, after + 1, "{") &&
          absl::ascii_isspace(source_.Code(number)[0]))))
      return after;
    return before > 0 && source_.Lacks(before, number, "}")
               ? before
               : EarlierInBlock(number);
  }

  // The nearest line with code that is indented alike, or 0.
  uint32_t EarlierInBlock(uint32_t number) const {
    constexpr uint32_t kMaxLinesBack = 200;
    const auto indent = [this](uint32_t it) {
      return source_.Code(it).find_first_not_of(" \t");
    };
    for (uint32_t it = number - 1;
         it > 0 && number - it < kMaxLinesBack &&
         indent(it) >= indent(number) && indent(number) > 0;
         --it) {
      if (indent(it) == indent(number) && coded_.contains(it)) return it;
    }
    return 0;
  }

  // What a removed check has guarded comes behind it.
  uint32_t NeighbourOfRemoval(uint32_t number) const {
    const auto [before, after] = Neighbours(number);
    if (IsLeftOutByPreprocessor(number)) return 0;
    const bool closes = !source_.Lacks(number, after, "}");
    if (AreOfOneFunction(before, after))
      return closes && source_.Lacks(before, number, "}") ? before : after;
    if (after > 0 && source_.Lacks(number, after + 1, "{") && !closes)
      return after;
    return before > 0 && source_.Lacks(before, number, "}") ? before : 0;
  }

  Aim& aim_;
  const ChangedFile& change_;
  Definitions& definitions_;
  std::string path_;
  SourceText source_;
  std::map<uint32_t, std::vector<const LineCode*>> coded_;
  std::set<uint32_t> uncounted_;
};

// A changed macro, table or member has its effect where it is used.
void AimAtUses(Definitions& definitions, Aim& aim) {
  LineTable& table = aim.map.lines();
  table.ForEachRow([](absl::string_view) { return true; },
                   [](ObjectFile::Range, SourceLine, const std::string&) {});
  std::map<SourceLine, std::vector<Definition*>> uses;
  for (uint32_t file = 0; file < table.files().size(); ++file) {
    const LineTable::File& it = table.files()[file];
    const auto source = it.is_system ? std::nullopt : ReadSource(it);
    bool is_in_comment = false;
    for (uint32_t i = 0; source && i < source->lines.size(); ++i) {
      const std::string code = CodeOf(source->lines[i], is_in_comment);
      for (const absl::string_view word : WordsOf(code)) {
        const auto entry = definitions.find(word);
        if (entry == definitions.end()) continue;
        for (Definition& definition : entry->second) {
          if (definition.only_in.empty() || definition.only_in == it.path)
            uses[{file, i + 1}].push_back(&definition);
        }
      }
    }
  }
  const LineIndex index = IndexLines(
      aim.map, [](absl::string_view) { return true; },
      [&](SourceLine line, const std::string&) { return uses.contains(line); });
  for (const auto& [use, code] : index) {
    for (Definition* definition : uses[use]) {
      if (++definition->uses > kMaxUses) continue;
      AimedLine& line = aim.lines[definition->line];
      const std::vector<Spot> spots = SpotsOf(aim.map, code);
      line.spots.insert(line.spots.end(), spots.begin(), spots.end());
      line.note = definition->uses > 1
                      ? "where it is used"
                      : absl::StrCat("where it is used, at ",
                                     NameOf(table.files()[use.file].path), ":",
                                     use.line);
    }
  }
}

}  // namespace

absl::Status AddChangedLines(std::vector<ChangedFile> files, Aim& aim,
                             std::vector<std::string>& warnings) {
  absl::flat_hash_map<std::string, std::vector<uint32_t>> namesakes;
  for (const ChangedFile& file : files) {
    for (const std::string& name : file.names) namesakes[NameOf(name)];
  }
  const LineTable& table = aim.map.lines();
  std::vector<bool> is_wanted;  // By file of the table, which grows.
  const auto catch_up = [&] {
    for (uint32_t id = is_wanted.size(); id < table.files().size(); ++id) {
      const auto entry = namesakes.find(NameOf(table.files()[id].path));
      is_wanted.push_back(entry != namesakes.end());
      if (is_wanted.back()) entry->second.push_back(id);
    }
  };
  const LineIndex index = IndexLines(
      aim.map, [&](absl::string_view name) { return namesakes.contains(name); },
      [&](SourceLine line, const std::string&) -> bool {
        catch_up();
        return is_wanted[line.file];
      },
      /*lists_uncounted=*/true);
  catch_up();
  Definitions definitions;
  for (ChangedFile& file : files) {
    std::set<uint32_t> ids;
    for (const std::string& name : file.names) {
      const std::vector<uint32_t>& own = namesakes[NameOf(name)];
      ids.insert(own.begin(), own.end());
    }
    CEREBRO_ASSIGN_OR_RETURN(
        match, MatchSource(table, {ids.begin(), ids.end()}, file));
    if (!match.warning.empty()) warnings.push_back(match.warning);
    FileResolver(aim, index, file, match, definitions).Resolve();
  }
  if (!definitions.empty()) AimAtUses(definitions, aim);
  absl::flat_hash_map<std::string, bool> is_placed;  // All of a file's lines.
  for (const AimedLine& line : aim.lines)
    is_placed.try_emplace(line.name, true).first->second &= !line.spots.empty();
  for (const ChangedFile& file : files) {
    const auto entry = is_placed.find(file.path);
    if (entry != is_placed.end() ? !entry->second : !ChangesOnlyComments(file))
      aim.unplaced.push_back(file.path);
  }
  return absl::OkStatus();
}

}  // namespace cerebro
