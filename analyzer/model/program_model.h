#ifndef CEREBRO_ANALYZER_MODEL_PROGRAM_MODEL_H_
#define CEREBRO_ANALYZER_MODEL_PROGRAM_MODEL_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "analyzer/model/call_graph.h"

namespace cerebro {

// One function of the running program.
struct ProgramFunction {
  uintptr_t address = 0;
  uint32_t code_size = 0;
  // Its coverage counters. 0 for a function that only function-entry callbacks
  // can see, such as one that was inlined everywhere.
  uint32_t edge_count = 0;

  // As in the symbol table, compiler suffixes such as ".llvm.12" included.
  // Empty in a stripped binary.
  std::string linkage_name;
  // The source file. From the symbol table this is known only for functions
  // with internal linkage, and is the base name of the translation unit.
  std::string file;
  uint32_t line = 0;  // 0 if unknown.

  // McCabe's CC and Halstead's B: measured in the source, or estimated.
  double cyclomatic = 1;
  double halstead_bugs = 0;

  // Indices into ProgramModel::functions. May hold repeats.
  std::vector<FunctionId> callees;
  bool calls_scanf = false;  // Or one of its kin.
};

// Whether it is of the C++ library or the test framework, going by its name.
// Covering more of such code finds no bug in the target.
bool IsSupportCode(absl::string_view symbol);
inline bool IsSupportCode(const ProgramFunction& function) {
  return IsSupportCode(function.linkage_name);
}

// What is known about the target before it runs.
struct ProgramModel {
  std::vector<ProgramFunction> functions;
};

// How each metric is brought to 0..1 over the program.
enum class ComplexityScale {
  kLinear,       // (x - min) / (max - min), as in the paper.
  kLogarithmic,  // The same on logarithms, so one giant does not flatten all.
};

struct Metrics {
  double cyclomatic;
  double halstead_bugs;
};

// Returns c(f) of the paper's eq. 3, from 0 to 100, for each entry.
std::vector<double> ComplexityScores(const std::vector<Metrics>& metrics,
                                     ComplexityScale scale);

// Scores the functions and links their calls. Ids are the model's indices.
// Without `scores_support_code`, such functions have no complexity.
CallGraph BuildCallGraph(const ProgramModel& model, ComplexityScale scale,
                         bool scores_support_code = true);

}  // namespace cerebro

#endif  // CEREBRO_ANALYZER_MODEL_PROGRAM_MODEL_H_
