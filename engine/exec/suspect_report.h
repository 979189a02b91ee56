#ifndef CEREBRO_ENGINE_EXEC_SUSPECT_REPORT_H_
#define CEREBRO_ENGINE_EXEC_SUSPECT_REPORT_H_

#include "engine/process/channel.h"

// See crash_handlers.h for the namespace.
namespace fuzzer {

// To be called for each text that a sanitizer has printed. If ASan is about to
// give a report that a plain run might not, that goes to the channel and not to
// the log. This relies on the empty colour code ahead of its ERROR line.
void HoldSuspectReport(cerebro::Channel& channel);

}  // namespace fuzzer

#endif  // CEREBRO_ENGINE_EXEC_SUSPECT_REPORT_H_
