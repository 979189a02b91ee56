#include "engine/aim/line_index.h"

#include <algorithm>

namespace cerebro {

LineIndex IndexLines(
    CodeMap& map, absl::FunctionRef<bool(absl::string_view)> wants_file,
    absl::FunctionRef<bool(SourceLine, const std::string&)> wants_line,
    bool lists_uncounted) {
  LineIndex index;
  const CodeMap::Function none;
  const CodeMap::Function* function = &none;
  map.lines().ForEachRow(
      wants_file,
      [&](ObjectFile::Range code, SourceLine line, const std::string& inlined) {
        if (code.begin - function->address >= function->size) {
          const FunctionId id = map.FunctionAt(code.begin);
          if (id == kNoFunction && lists_uncounted &&
              map.lines().Covers(code.begin) && wants_line(line, inlined))
            index[line];
          if (id == kNoFunction) return;
          function = &map.functions()[id];
        }
        const std::string& owner = inlined.empty() ? function->symbol : inlined;
        if (!wants_line(line, owner)) return;
        LineCode& entry = index[line];
        // The same for all lines of a function, whichever copies they have.
        if (entry.owner.empty() || owner < entry.owner) entry.owner = owner;
        code.end = std::min(code.end, function->address + function->size);
        if (!entry.pieces.empty() && entry.pieces.back().end == code.begin &&
            code.begin != function->address) {
          entry.pieces.back().end = code.end;
        } else {
          entry.pieces.push_back(code);
        }
      });
  return index;
}

std::vector<Spot> SpotsOf(CodeMap& map, const LineCode& code) {
  std::vector<Spot> spots;
  for (const ObjectFile::Range piece : code.pieces) {
    const FunctionId id = map.FunctionAt(piece.begin);
    if (id == kNoFunction || map.Flow(id).blocks.empty()) continue;
    const FlowGraph& flow = map.Flow(id);
    for (uint32_t block = flow.BlockAt(piece.begin);
         block < flow.blocks.size() && flow.blocks[block].address < piece.end;
         ++block) {
      if (!flow.blocks[block].reports && !flow.blocks[block].is_padding)
        spots.push_back({id, block});
    }
  }
  std::sort(spots.begin(), spots.end());
  spots.erase(std::unique(spots.begin(), spots.end()), spots.end());
  return spots;
}

}  // namespace cerebro
