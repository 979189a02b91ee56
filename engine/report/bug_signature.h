#ifndef CEREBRO_ENGINE_REPORT_BUG_SIGNATURE_H_
#define CEREBRO_ENGINE_REPORT_BUG_SIGNATURE_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "engine/process/ending.h"

namespace cerebro {

// What tells one bug from another: its kind and its top frames.
struct BugSignature {
  std::string kind;  // "heap-buffer-overflow", "timeout", "deadly signal 6"...
  // Innermost first, without those of the engine, the sanitizers and libc.
  std::vector<std::string> frames;

  bool operator==(const BugSignature&) const = default;
  // As in "timeout in Parse".
  std::string Title() const;
};

// Returns the part of a worker's `output` that is its last report.
absl::string_view ReportIn(absl::string_view output);

BugSignature SignatureOf(const Outcome& outcome, absl::string_view report);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_REPORT_BUG_SIGNATURE_H_
