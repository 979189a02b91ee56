#ifndef CEREBRO_ENGINE_REPORT_SIGNATURE_READER_H_
#define CEREBRO_ENGINE_REPORT_SIGNATURE_READER_H_

#include "absl/strings/string_view.h"
#include "engine/process/ending.h"
#include "engine/report/bug_signature.h"
#include "engine/report/failure_text.h"
#include "engine/report/target_frames.h"

namespace cerebro {

BugSignature SignatureOf(const Outcome& outcome, const FailureText& text,
                         const FrameRules& rules);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_REPORT_SIGNATURE_READER_H_
