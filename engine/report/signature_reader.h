#ifndef CEREBRO_ENGINE_REPORT_SIGNATURE_READER_H_
#define CEREBRO_ENGINE_REPORT_SIGNATURE_READER_H_

#include <functional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "engine/process/ending.h"
#include "engine/report/bug_signature.h"
#include "engine/report/failure_text.h"

namespace cerebro {

struct FrameRules {
  std::vector<std::string> skipped;  // How names begin that are not to count.
  // Given "module+0x1f", returns the function there if it can. May be null.
  std::function<std::string(absl::string_view)> name_of;
};

BugSignature SignatureOf(const Outcome& outcome, const FailureText& text,
                         const FrameRules& rules);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_REPORT_SIGNATURE_READER_H_
