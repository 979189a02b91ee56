#ifndef CEREBRO_ENGINE_REPORT_LEAK_READER_H_
#define CEREBRO_ENGINE_REPORT_LEAK_READER_H_

#include "engine/report/bug_signature.h"
#include "engine/report/target_frames.h"

namespace cerebro {

// Sets the signature's cause to the direct leaks in LeakSanitizer's report.
// After a failed call, `frames` become those of the first one's owner.
void ReadLeaks(absl::string_view body, const FrameRules& rules, Frames& frames,
               BugSignature& signature);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_REPORT_LEAK_READER_H_
