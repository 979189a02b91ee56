#ifndef CEREBRO_ENGINE_REPORT_COVERAGE_LOG_H_
#define CEREBRO_ENGINE_REPORT_COVERAGE_LOG_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "analyzer/binary/binary_model.h"
#include "engine/feedback/coverage_map.h"

namespace cerebro {

// Returns the name as a person would write it, or the address if it has none.
std::string ReadableName(const ProgramFunction& function);

// Asks the sanitizer runtime about `pc`, in its own format language ("%f" is
// the function, "%s:%l" the line). Empty if there is no runtime. The first
// call starts a symbolizer process, and is slow.
std::string Symbolize(uintptr_t pc, const char* format);

// Logs what new edges have reached, for -print_pcs and -print_funcs.
class NewCoverageLog {
 public:
  struct Options {
    bool print_pcs = false;
    size_t max_functions = 0;  // For one input.
    bool symbolize = false;    // Give source lines, not only names.
  };

  explicit NewCoverageLog(const Options& options) : options_(options) {}

  void Log(const BinaryModel& model, const std::vector<EdgeId>& new_edges,
           const std::vector<FunctionId>& new_functions) const;

 private:
  const Options options_;
};

// Logs every function and every edge that covered functions lack, for
// -print_coverage. `hits` gives the number of inputs that reach a function.
void LogCoverage(const BinaryModel& model, const CoverageMap& coverage,
                 absl::FunctionRef<uint32_t(FunctionId)> hits);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_REPORT_COVERAGE_LOG_H_
