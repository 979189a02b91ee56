#ifndef CEREBRO_ENGINE_BASE_THREAD_TIMER_H_
#define CEREBRO_ENGINE_BASE_THREAD_TIMER_H_

#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>

#include "engine/base/clock.h"

// By system calls, which a signal handler may make and which need no librt.

namespace cerebro {

// Returns a timer that sends `signal` to this thread, or -1.
inline int CreateThreadTimer(clockid_t clock, int signal) {
  sigevent event = {};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = signal;
  event._sigev_un._tid = syscall(SYS_gettid);
  int timer = -1;
  syscall(SYS_timer_create, clock, &event, &timer);
  return timer;
}

inline bool StartTimer(int timer, int64_t micros, bool repeats) {
  const itimerspec times = {ToTimespec(repeats ? micros : 0),
                            ToTimespec(micros)};
  return syscall(SYS_timer_settime, timer, 0, &times, nullptr) == 0;
}

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_BASE_THREAD_TIMER_H_
