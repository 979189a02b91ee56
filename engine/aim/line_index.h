#ifndef CEREBRO_ENGINE_AIM_LINE_INDEX_H_
#define CEREBRO_ENGINE_AIM_LINE_INDEX_H_

#include <map>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "analyzer/lines/code_map.h"

namespace cerebro {

// The code of one line, in all of its copies.
struct LineCode {
  std::string owner;  // The symbol of its function.
  std::vector<ObjectFile::Range> pieces;
};

using LineIndex = std::map<SourceLine, LineCode>;

// Finds the instrumented code of the wanted lines. Only the units that name a
// wanted file are read. If it `lists_uncounted`, a line that has only other
// code is there with no pieces.
LineIndex IndexLines(
    CodeMap& map, absl::FunctionRef<bool(absl::string_view name)> wants_file,
    absl::FunctionRef<bool(SourceLine, const std::string& owner)> wants_line,
    bool lists_uncounted = false);

// Sorted. Disassembles the functions.
std::vector<Spot> SpotsOf(CodeMap& map, const LineCode& code);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_AIM_LINE_INDEX_H_
