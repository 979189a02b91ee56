#include "engine/process/signal_inbox.h"

#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "engine/base/clock.h"
#include "engine/base/log.h"

namespace cerebro {
namespace {

pid_t waiting_thread;
bool was_interrupted;

bool IsInterrupted() {
  sigset_t pending;
  sigpending(&pending);
  return was_interrupted || sigismember(&pending, SIGINT) != 0 ||
         sigismember(&pending, SIGTERM) != 0;
}

// Only a thread that the target started before the engine can get here.
void PassToWaitingThread(int number) {
  syscall(SYS_tgkill, getpid(), waiting_thread, number);
}

void SetAction(int number, void (*handler)(int), struct sigaction* old) {
  struct sigaction action = {};
  action.sa_handler = handler;
  action.sa_flags = SA_ONSTACK | SA_RESTART;
  sigaction(number, &action, old);
}

}  // namespace

SignalInbox::SignalInbox() {
  sigemptyset(&awaited_);
  for (int number : kAwaited) sigaddset(&awaited_, number);
  sigprocmask(SIG_BLOCK, &awaited_, &old_mask_);
  waiting_thread = syscall(SYS_gettid);
  for (size_t i = 0; i < kAwaited.size(); ++i) {
    SetAction(kAwaited[i], PassToWaitingThread, &old_actions_[i]);
  }
  SetAction(SIGPIPE, SIG_IGN, &old_pipe_);
  SetAction(SIGXFSZ, SIG_IGN, &old_file_size_);
  SetLogGivesUp(IsInterrupted);
}

int SignalInbox::Wait(int64_t micros) {
  const timespec time = ToTimespec(micros);
  const int number = sigtimedwait(&awaited_, nullptr, &time);
  was_interrupted |= number == SIGINT || number == SIGTERM;
  return number < 0 || number == SIGCHLD ? 0 : number;
}

void SignalInbox::Restore() const {
  SetLogGivesUp(nullptr);
  for (size_t i = 0; i < kAwaited.size(); ++i) {
    sigaction(kAwaited[i], &old_actions_[i], nullptr);
  }
  sigaction(SIGPIPE, &old_pipe_, nullptr);
  sigaction(SIGXFSZ, &old_file_size_, nullptr);
  sigprocmask(SIG_SETMASK, &old_mask_, nullptr);
}

void DieBySignal(int number) {
  prctl(PR_SET_DUMPABLE, 0);
  // The system call, since a sanitizer may refuse to give up its handler.
  const uint64_t default_action[4] = {};
  syscall(SYS_rt_sigaction, number, default_action, nullptr, sizeof(uint64_t));
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, number);
  sigprocmask(SIG_UNBLOCK, &only, nullptr);
  kill(getpid(), number);
  _exit(128 + number);
}

}  // namespace cerebro
