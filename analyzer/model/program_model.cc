#include "analyzer/model/program_model.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"

namespace cerebro {
namespace {

// Halstead's B is volume / 3000. The logarithm is taken of the volume, since
// B is far below 1 for most functions.
constexpr double kVolumePerBug = 3000;

void Normalize(std::vector<double>& values) {
  if (values.empty()) return;
  const auto [lowest, highest] =
      std::minmax_element(values.begin(), values.end());
  const double min = *lowest;
  const double range = *highest - min;
  for (double& value : values) value = range > 0 ? (value - min) / range : 0;
}

}  // namespace

std::vector<double> ComplexityScores(const std::vector<Metrics>& metrics,
                                     ComplexityScale scale) {
  const bool linear = scale == ComplexityScale::kLinear;
  std::vector<double> scores;
  std::vector<double> bugs;
  for (const Metrics& m : metrics) {
    scores.push_back(linear ? m.cyclomatic : std::log1p(m.cyclomatic));
    bugs.push_back(linear ? m.halstead_bugs
                          : std::log1p(m.halstead_bugs * kVolumePerBug));
  }
  Normalize(scores);
  Normalize(bugs);
  for (size_t i = 0; i < scores.size(); ++i) {
    scores[i] = (scores[i] + bugs[i]) / 2 * 100;
  }
  return scores;
}

bool IsSupportCode(absl::string_view symbol) {
  absl::string_view name = symbol;
  if (!absl::ConsumePrefix(&name, "_Z")) return false;
  // A local entity, a nested name, and its qualifiers.
  name.remove_prefix(std::min(name.size(), name.find_first_not_of("ZNVKRO")));
  // "St" is std::, and the other short ones are its strings and streams.
  for (const char* scope :
       {"St", "Sa", "Sb", "Ss", "Si", "So", "Sd", "9__gnu_cxx", "7testing",
        "7cerebro", "18FuzzedDataProvider"}) {
    if (absl::StartsWith(name, scope)) return true;
  }
  return false;
}

CallGraph BuildCallGraph(const ProgramModel& model, ComplexityScale scale,
                         bool scores_support_code) {
  std::vector<Metrics> metrics;
  metrics.reserve(model.functions.size());
  for (const ProgramFunction& function : model.functions) {
    metrics.push_back({function.cyclomatic, function.halstead_bugs});
  }
  CallGraph graph;
  for (double score : ComplexityScores(metrics, scale)) {
    const bool counts =
        scores_support_code || !IsSupportCode(model.functions[graph.size()]);
    graph.AddFunction(counts ? score : 0);
  }
  for (FunctionId caller = 0; caller < model.functions.size(); ++caller) {
    for (FunctionId callee : model.functions[caller].callees) {
      graph.AddCall(caller, callee);
    }
  }
  return graph;
}

}  // namespace cerebro
