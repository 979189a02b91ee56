#ifndef CEREBRO_ENGINE_MODES_SERVE_H_
#define CEREBRO_ENGINE_MODES_SERVE_H_

#include "engine/exec/executor.h"
#include "engine/flags/options.h"
#include "engine/watch/mailbox.h"

namespace cerebro {

// Carries out the commands of a RemoteTarget until it says to exit.
void Serve(const Options& options, Executor& executor);

// For the other side: wakes the server for the command in the mailbox.
void SendRequest(Mailbox::Server& server);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_MODES_SERVE_H_
