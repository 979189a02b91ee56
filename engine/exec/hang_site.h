#ifndef CEREBRO_ENGINE_EXEC_HANG_SITE_H_
#define CEREBRO_ENGINE_EXEC_HANG_SITE_H_

#include "engine/process/channel.h"

namespace fuzzer {

// One stack cannot tell a loop from the functions that it calls. So a hang is
// watched for a moment: the deepest frame that never returns has the loop.
//
// For the handler of VerdictSignal(). Sets Channel::site_pc. Returns true if
// the handler is to return, since the signal will come again.
bool SampleHang(cerebro::Channel& channel);

}  // namespace fuzzer

#endif  // CEREBRO_ENGINE_EXEC_HANG_SITE_H_
