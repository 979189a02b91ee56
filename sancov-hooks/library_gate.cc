#include "sancov-hooks/library_gate.h"

#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <ctime>

namespace cerebro::hooks {

LibraryGate library_gate;

// The holder has the loader's lock, for which the engine may be waiting. So it
// goes ahead after some seconds.
LibraryGate::Pass::Pass() {
  constexpr int kMaxNaps = 20000;
  const timespec nap = {0, 100000};
  ++library_gate.passes_;
  if (syscall(SYS_gettid) == syscall(SYS_getpid)) return;  // The engine's.
  for (int i = 0; i < kMaxNaps && library_gate.is_closed_; ++i)
    nanosleep(&nap, nullptr);
}

LibraryGate::Pass::~Pass() { --library_gate.passes_; }

void LibraryGate::CloseInTurn() {
  for (is_closed_ = true; passes_ > 0; is_closed_ = true) {
    is_closed_ = false;
    while (passes_ > 0) sched_yield();
  }
}

}  // namespace cerebro::hooks
