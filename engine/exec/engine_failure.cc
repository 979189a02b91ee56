#include "engine/exec/engine_failure.h"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <iterator>

#include "engine/base/sanitizer.h"
#include "engine/exec/stack_trace.h"
#include "engine/process/children.h"
#include "engine/process/ending.h"
#include "engine/process/exit_status.h"

namespace fuzzer {
namespace {

using cerebro::kCrashSignals;

struct sigaction old_actions[std::size(kCrashSignals)];
bool has_watcher_handlers;

bool IsOnEngineThread() { return syscall(SYS_gettid) == syscall(SYS_getpid); }

// By a fault or by abort(), and not by kill().
bool IsSelfInflicted(const siginfo_t& signal) {
  return signal.si_code > 0 ||
         (signal.si_code == SI_TKILL && signal.si_pid == syscall(SYS_getpid));
}

// A sanitizer handles deadly signals there.
bool IsOnSignalStack() {
  stack_t stack = {};
  syscall(SYS_sigaltstack, nullptr, &stack);
  return (stack.ss_flags & SS_ONSTACK) != 0;
}

void OnWatcherCrash(int number, siginfo_t* signal, void*) {
  RestoreOldHandlers();
  if (!IsOnEngineThread() || !IsSelfInflicted(*signal)) {
    raise(number);
    return;
  }
  cerebro::LogErrorLine(getpid(), cerebro::Ending::kEngineFailure, number, {});
  PrintStackTrace(/*is_exact=*/true);
  cerebro::ExitNow(cerebro::ExitStatus::EngineFailure().value());
}

}  // namespace

void RestoreOldHandlers() {
  for (size_t i = 0; has_watcher_handlers && i < std::size(kCrashSignals); ++i)
    sigaction(kCrashSignals[i], &old_actions[i], nullptr);
  has_watcher_handlers = false;
}

// The target's own signal handlers run between two inputs too.
bool IsEngineFailure(const cerebro::Channel& channel, const siginfo_t* signal) {
  return channel.phase == cerebro::Phase::kEngine && IsOnEngineThread() &&
         (signal == nullptr || IsSelfInflicted(*signal)) &&
         SignalDepth() <= (signal != nullptr || IsOnSignalStack() ? 1 : 0);
}

void HandleWatcherCrashes() {
  struct sigaction action = {};
  action.sa_sigaction = OnWatcherCrash;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (size_t i = 0; i < std::size(kCrashSignals); ++i)
    sigaction(kCrashSignals[i], &action, &old_actions[i]);
  has_watcher_handlers = true;
  pthread_atfork(nullptr, nullptr, RestoreOldHandlers);
}

}  // namespace fuzzer
