#ifndef CEREBRO_ENGINE_DRIVER_SERVER_H_
#define CEREBRO_ENGINE_DRIVER_SERVER_H_

#include "engine/driver/mailbox.h"
#include "engine/driver/options.h"
#include "engine/exec/executor.h"

namespace cerebro {

// Carries out the commands of a RemoteTarget until it says to exit.
void Serve(const Options& options, Executor& executor);

// For the other side: wakes the server for the command in the mailbox.
void SendRequest(Mailbox::Server& server);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_DRIVER_SERVER_H_
