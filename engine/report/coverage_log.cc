#include "engine/report/coverage_log.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "analyzer/binary/machine_code.h"
#include "analyzer/model/profile_symbol.h"
#include "engine/base/log.h"
#include "engine/base/sanitizer.h"

namespace cerebro {

std::string ReadableName(const ProgramFunction& function) {
  const std::string& name = function.linkage_name;
  if (name.empty()) return absl::StrFormat("%#x", function.address);
  return Demangle(name).value_or(name);
}

std::string Symbolize(uintptr_t pc, const char* format) {
  char text[1024] = "";
  // The runtime takes it for a return address, and steps back.
  CallIfLinked(__sanitizer_symbolize_pc,
               reinterpret_cast<void*>(pc + sizeof(CodeUnit)), format, text,
               sizeof(text) - 1);
  return Printable(text);
}

void NewCoverageLog::Log(const BinaryModel& model,
                         const std::vector<EdgeId>& new_edges,
                         const std::vector<FunctionId>& new_functions) const {
  for (size_t i = 0; options_.print_pcs && i < new_edges.size(); ++i) {
    const uintptr_t pc = model.EdgePc(new_edges[i]);
    cerebro::Log("\tNEW_PC: %#x %s\n", pc, Symbolize(pc, "%F %L"));
  }
  const size_t count = std::min(options_.max_functions, new_functions.size());
  for (size_t i = 0; i < count; ++i) {
    const ProgramFunction& function =
        model.program().functions[new_functions[i]];
    std::string place =
        options_.symbolize ? Symbolize(function.address, "%F %L") : "";
    if (place.empty()) place = "in " + Printable(ReadableName(function));
    cerebro::Log("\tNEW_FUNC[%d/%d]: %#x %s\n", i + 1, new_functions.size(),
                 function.address, place);
  }
}

void LogCoverage(const BinaryModel& model, const CoverageMap& coverage,
                 absl::FunctionRef<uint32_t(FunctionId)> hits) {
  const std::vector<ProgramFunction>& functions = model.program().functions;
  std::vector<uint32_t> covered(functions.size());
  std::vector<std::vector<uintptr_t>> missed(functions.size());
  for (EdgeId edge = 0; edge < model.edge_count(); ++edge) {
    const FunctionId id = model.FunctionOfEdge(edge);
    if (id == kNoFunction) continue;
    if (coverage.IsEdgeCovered(edge)) {
      ++covered[id];
    } else {
      missed[id].push_back(model.EdgePc(edge));
    }
  }
  Log("COVERAGE:\n");
  for (FunctionId id = 0; id < functions.size(); ++id) {
    const ProgramFunction& function = functions[id];
    if (function.edge_count == 0) continue;
    Log("%sCOVERED_FUNC: hits: %d edges: %d/%d %s %s\n",
        covered[id] > 0 ? "" : "UN", hits(id), covered[id], function.edge_count,
        Printable(ReadableName(function)),
        Symbolize(function.address, "%s:%l"));
    for (size_t i = 0; covered[id] > 0 && i < missed[id].size(); ++i) {
      Log("  UNCOVERED_PC: %s\n", Symbolize(missed[id][i], "%s:%l"));
    }
  }
}

}  // namespace cerebro
