#ifndef CEREBRO_ANALYZER_SOURCE_TOKEN_METRICS_H_
#define CEREBRO_ANALYZER_SOURCE_TOKEN_METRICS_H_

#include <clang-c/Index.h>

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "analyzer/model/program_model.h"

namespace cerebro::source {

// What the syntax tree knows about a function's tokens.
struct TokenHints {
  bool is_cxx = false;  // In C, `catch`, `and` and `or` are ordinary names.
  // The file offset of the body, or of a constructor's initializers.
  unsigned code_start = 0;
  // Offsets of declared names, and of labels whose address is taken. A `&&`
  // just before one of these is no branch.
  absl::flat_hash_set<unsigned> names;
  // Lambdas and local classes, which are measured apart.
  std::vector<CXCursor> nested;
};

// Measures functions on their tokens as written: macros unexpanded; comments,
// directives and inactive #if branches left out.
class TokenMeter {
 public:
  // `unit` needs a detailed preprocessing record, and must outlive the meter.
  explicit TokenMeter(CXTranslationUnit unit);

  Metrics Measure(CXCursor function, const TokenHints& hints) const;

 private:
  struct Range {
    unsigned begin;
    unsigned end;
  };

  std::vector<Range> LeftOut(CXCursor function, const TokenHints& hints) const;

  CXTranslationUnit unit_;
  // The inactive ranges of each inclusion of a file.
  absl::flat_hash_map<unsigned, std::vector<Range>> inactive_;
};

}  // namespace cerebro::source

#endif  // CEREBRO_ANALYZER_SOURCE_TOKEN_METRICS_H_
