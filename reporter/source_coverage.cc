#include "reporter/source_coverage.h"

#include <algorithm>
#include <set>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "analyzer/lines/libdw.h"
#include "analyzer/lines/reach.h"
#include "analyzer/lines/source_file.h"
#include "engine/base/files.h"
#include "engine/base/log.h"
#include "reporter/conditions.h"
#include "reporter/setters.h"

namespace cerebro::reporter {
namespace {

void NoteNoLines(const std::string& binary, absl::string_view reason,
                 Summary& summary) {
  summary.notes.push_back(
      absl::StrCat("no source lines from '", Printable(binary), "': ", reason));
}

// Null for one that is not the file that ran.
const ObjectFile* OpenObject(const std::string& path, const std::string& sha1,
                             CodeMap& map, Summary& summary) {
  if (FileSize(path) == 0) {
    NoteNoLines(path, "the file is gone", summary);
    return nullptr;
  }
  if (Sha1OfFile(path) != sha1) {
    NoteNoLines(path, "it has been rebuilt; resume the run with it", summary);
    return nullptr;
  }
  absl::StatusOr<std::unique_ptr<ObjectFile>> file = ObjectFile::Open(path);
  if (file.ok()) return map.AddObject(*std::move(file));
  NoteNoLines(path, file.status().message(), summary);
  return nullptr;
}

// Returns whether any function has lines.
bool ReadProgram(const RunInfo& build, CodeMap& map, Summary& summary) {
  std::vector<const ObjectFile*> objects(build.objects.size());
  for (size_t i = 0; i < objects.size(); ++i)
    objects[i] =
        OpenObject(build.objects[i], build.object_sha1s[i], map, summary);
  std::set<const ObjectFile*> with_functions;
  std::set<const ObjectFile*> with_lines;
  for (const Function& it : summary.functions) {
    const ObjectFile* object =
        it.object < objects.size() ? objects[it.object] : nullptr;
    map.AddFunction(it.symbol, object, it.offset);
    if (it.place.line == 0) with_functions.insert(object);
    if (!with_lines.contains(object) &&
        map.lines().HasLinesAt(map.functions().back().address))
      with_lines.insert(object);
  }
  for (const auto& it : map.objects()) {
    if (with_functions.contains(it.get()) && !with_lines.contains(it.get()))
      NoteNoLines(it->path(),
                  !LoadLibdw()                  ? kNoLibdw
                  : it->WhyNoLines() != nullptr ? it->WhyNoLines()
                                                : "compile it with -g",
                  summary);
  }
  return !with_lines.empty();
}

Place PlaceOf(const LineTable& table, SourceLine line) {
  return line.line > 0 ? Place{table.files()[line.file].path, line.line}
                       : Place();
}

void LocateFunctions(CodeMap& map, Summary& summary) {
  LineTable& table = map.lines();
  for (FunctionId id = 0; id < summary.functions.size(); ++id) {
    Function& function = summary.functions[id];
    const uintptr_t entry = map.functions()[id].address;
    SourceLine outermost;
    table.ForEachFrame(
        {entry, entry + 1},
        [&](SourceLine it, const std::string&) { outermost = it; });
    if (outermost.line > 0) {
      if (function.place.line == 0) function.place = PlaceOf(table, outermost);
      function.is_support |= table.files()[outermost.file].is_system;
    }
    if (function.covered || function.call_offset == 0) continue;
    if (const ObjectFile* object = map.functions()[function.caller].object)
      function.call = PlaceOf(
          table, table.UserLineAt(object->image().base + function.call_offset));
  }
}

LineStates MarkLines(BlockCoverage& coverage, const Reach& reach) {
  CodeMap& map = coverage.map();
  LineStates states;
  for (FunctionId id = 0; id < map.functions().size(); ++id) {
    if (!map.lines().Covers(map.functions()[id].address)) continue;
    const std::vector<FlowGraph::Block>& blocks = map.Flow(id).blocks;
    for (uint32_t i = 0; i < blocks.size(); ++i) {
      if (blocks[i].reports || blocks[i].is_padding) continue;
      const LineState state = coverage.HasRun({id, i}) ? LineState::kRan
                              : reach.Has(id)          ? LineState::kMissed
                                                       : LineState::kOutOfReach;
      map.lines().ForEachFrame({blocks[i].address, blocks[i].end},
                               [&](SourceLine line, const std::string&) {
                                 if (map.lines().files()[line.file].is_system)
                                   return;
                                 LineState& best = states[line];
                                 best = std::max(best, state);
                               });
    }
  }
  return states;
}

void ListSources(const LineTable& table, const LineStates& states,
                 Summary& summary) {
  std::map<uint32_t, Source> sources;
  for (const auto& [line, state] : states) {
    Source& source = sources[line.file];
    source.lines[line.line] = state;
    source.reachable += state != LineState::kOutOfReach;
    source.ran += state == LineState::kRan;
  }
  std::set<std::string> changed;
  for (const VerdictRecord& it : summary.verdicts) changed.insert(it.path);
  for (auto& [file, source] : sources) {
    source.path = table.files()[file].path;
    source.is_changed = changed.contains(source.path);
    if (std::optional<SourceOnDisk> text = ReadSource(table.files()[file])) {
      if (text->is_newer) {
        summary.notes.push_back(absl::StrCat(
            "'", Printable(source.path),
            "' has changed since the fuzzer was built; its marks may be off"));
      }
      source.text = std::move(text->lines);
    }
    summary.reachable_lines += source.reachable;
    summary.ran_lines += source.ran;
    summary.sources.push_back(std::move(source));
  }
  std::sort(summary.sources.begin(), summary.sources.end(),
            [](auto& a, auto& b) {
              return std::tuple(b.is_changed, b.reachable - b.ran, a.path) <
                     std::tuple(a.is_changed, a.reachable - a.ran, b.path);
            });
}

void QuoteConditions(Summary& summary) {
  absl::flat_hash_map<std::string, const Source*> by_path;
  for (const Source& it : summary.sources) by_path[it.path] = &it;
  for (BlockingCondition& it : summary.conditions) {
    const Source* source = by_path[it.place.file];
    if (source != nullptr &&
        static_cast<size_t>(it.place.line) <= source->text.size())
      it.code = std::string(
          absl::StripAsciiWhitespace(source->text[it.place.line - 1]));
  }
}

}  // namespace

void AddSourceCoverage(const RunInfo& build, const SeenCompares& compares,
                       Summary& summary) {
  CodeMap map;
  if (!ReadProgram(build, map, summary)) return;
  LocateFunctions(map, summary);
  BlockCoverage coverage(map, [&](FunctionId id, uint32_t counter) {
    const std::string& edges = summary.functions[id].edges;
    return counter < edges.size() && edges[counter] != '0';
  });
  const Reach reach(coverage);
  const LineStates states = MarkLines(coverage, reach);
  if (states.empty()) return;
  for (FunctionId id = 0; id < summary.functions.size(); ++id)
    summary.functions[id].is_in_reach = reach.Has(id);
  ListSources(map.lines(), states, summary);
  summary.conditions =
      RankConditions(coverage, states, compares, summary.functions);
  QuoteConditions(summary);
  FindSetters(summary);
}

}  // namespace cerebro::reporter
