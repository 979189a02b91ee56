#ifndef CEREBRO_REPORTER_SOURCE_LINES_H_
#define CEREBRO_REPORTER_SOURCE_LINES_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "reporter/summary.h"

namespace cerebro::reporter {

struct LineQuery {
  int64_t offset;
  // Where code is inlined: its own line, not that of the function it is in.
  bool wants_innermost;
  Place* place;  // Left alone if the line is unknown.
};

// Answers the queries from the debug information of `binary`, with
// llvm-symbolizer or addr2line. Fails if the file is no longer the one with
// `sha1`, or gives no line at all.
absl::Status FindSourceLines(const std::string& binary, const std::string& sha1,
                             const std::vector<LineQuery>& queries);

}  // namespace cerebro::reporter

#endif  // CEREBRO_REPORTER_SOURCE_LINES_H_
