#include "engine/exec/crash_handlers.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>

#include "absl/strings/match.h"
#include "absl/strings/string_view.h"
#include "engine/base/clock.h"
#include "engine/base/random.h"
#include "engine/exec/hang_site.h"
#include "engine/exec/runtime_patches.h"
#include "engine/exec/sanitizer.h"
#include "engine/exec/stack_trace.h"
#include "engine/process/process_info.h"
#include "sancov-hooks/malloc_limit.h"

namespace fuzzer {

using cerebro::CallIfLinked;
using cerebro::Channel;
using cerebro::Ending;
using cerebro::ExitNow;
using cerebro::Phase;

bool is_forked_child;
int64_t allocation_balance;

namespace {

Channel* channel;
HandlerOptions options;
pid_t worker_pid;
std::atomic<long> ending_thread;

// The target's children inherit the handlers and the channel, but what becomes
// of them is the target's business.
bool IsWorker() { return syscall(SYS_getpid) == worker_pid; }

void TakeLeaveOfSidecar(Channel& channel) {
  constexpr int kMaxMillis = 10000;
  if (!channel.watcher_is_sidecar) return;
  channel.parting = true;
  channel.WakeWatcher();
  for (int i = 0; i < kMaxMillis && !channel.released; ++i) {
    cerebro::SleepMicros(cerebro::kMicrosPerMilli);
  }
}

void RaiseWithDefaultAction(int number) {
  signal(number, SIG_DFL);
  raise(number);
}

// Returns false if this thread has been here before: its report has failed.
bool BeginEndingOrWait(Ending ending) {
  cerebro::EnterEngineCode();
  cerebro::hooks::SetMode(0);
  const long thread = syscall(SYS_gettid);
  if (!channel->BeginEnding(ending)) {
    if (ending_thread == thread) return false;
    WaitForEnd();
  }
  channel->reporting_thread = ending_thread = thread;
  channel->WakeWatcher();
  return true;
}

[[noreturn]] void ExitAsEnded() {
  cerebro::Outcome outcome;
  outcome.ending = channel->ending;
  outcome.phase = channel->ending_phase;
  ExitNow(cerebro::ExitStatus::Of(outcome, options.exit_codes).value());
}

bool IsKnownCrash(uint64_t fingerprint) {
  channel->crash_fingerprint = fingerprint;
  const uint64_t* known = channel->known_crashes;
  const uint64_t* end = known + channel->known_crash_count;
  return std::find(known, end, fingerprint) != end;
}

// Symbolizing a report takes a hundred times as long as starting a new worker.
// Its first line, such as "==1==ERROR: AddressSanitizer: SEGV on ...", and the
// raw stack are enough to tell that it has been seen.
void OnSanitizerOutput(const char* output) {
  constexpr absl::string_view kTool = "Sanitizer: ";
  absl::string_view text = output;
  if (absl::StartsWith(text, "SUMMARY: ")) channel->reporting_in_call = 0;
  const size_t at = text.find(kTool);
  if (at == absl::string_view::npos ||
      !(absl::StrContains(text, "==ERROR: ") ||
        absl::StrContains(text, "==WARNING: Memory")) ||
      absl::StrContains(text, "Leak") || !IsWorker() ||
      channel->ending != Ending::kNone) {
    return;
  }
  channel->reporting_thread = syscall(SYS_gettid);
  channel->reporting_in_call = channel->calls.load();
  if (!options.skip_known_crashes) return;
  text.remove_prefix(at + kTool.size());
  uint64_t fingerprint = StackFingerprint();
  for (char c : text.substr(0, text.find_first_of(" :"))) {
    fingerprint = cerebro::Mix(fingerprint + c, 0x9E3779B97F4A7C15);
  }
  if (IsKnownCrash(fingerprint | 1) &&
      BeginEndingOrWait(Ending::kSanitizerReport)) {
    ExitAsEnded();
  }
}

void OnSanitizerDeath() {
  if (IsWorker() && BeginEndingOrWait(Ending::kSanitizerReport)) {
    TakeLeaveOfSidecar(*channel);
  }
}

void OnDeadlySignal(int number) {
  // After its report a sanitizer may abort, and that is then how we end.
  if (!IsWorker() || channel->ending == Ending::kSanitizerReport) {
    return RaiseWithDefaultAction(number);
  }
  EndWorker(Ending::kDeadlySignal, number);
}

void OnFileSizeSignal(int number) {
  if (!IsWorker()) return RaiseWithDefaultAction(number);
  EndWorker(Ending::kFileSizeLimit);
}

void OnInterrupt(int number) {
  if (!IsWorker()) return RaiseWithDefaultAction(number);
  channel->attention |= cerebro::kInterrupt;
  if (channel->phase == Phase::kTarget && channel->ending == Ending::kNone) {
    EndWorker(Ending::kInterrupted);
  }
}

void OnStopRequest(int number) {
  if (!IsWorker()) return RaiseWithDefaultAction(number);
  channel->attention |= cerebro::kStopRequested;
}

void OnVerdict(int) {
  if (channel->verdict == Ending::kNone) return;
  if (channel->verdict == Ending::kTimeout && options.skip_known_crashes &&
      SampleHang(*channel)) {
    return;
  }
  if (__sanitizer_acquire_crash_state != nullptr &&
      CallIfLinked(__sanitizer_acquire_crash_state) == 0) {
    channel->reporting_in_call = channel->calls.load();
    return;
  }
  EndWorker(channel->verdict, channel->ending_detail);
}

void OnExit() {
  if (IsWorker() && channel->phase != Phase::kFinished) {
    EndWorker(Ending::kTargetExited);
  }
}

[[noreturn]] void OnRawExit(int code) {
  OnExit();
  ExitNow(code);
}

void OnLargeAllocation(size_t size) {
  if (IsWorker() && channel->ending == Ending::kNone &&
      (channel->phase == Phase::kTarget ||
       channel->phase == Phase::kCustomMutator)) {
    EndWorker(Ending::kMallocLimit, size);
  }
}

// Threads may lose a count. That only moves a leak check to another run.
void OnMalloc(const volatile void*, size_t size) {
  ++allocation_balance;
  if (size > cerebro::hooks::cerebro_malloc_limit.largest_allowed) {
    OnLargeAllocation(size);
  }
}
void OnFree(const volatile void*) { --allocation_balance; }

void OnForkInChild() { is_forked_child = true; }

void Handle(int number, void (*handler)(int)) {
  struct sigaction action = {};
  sigaction(number, nullptr, &action);
  if (action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN) return;
  action = {};
  action.sa_handler = handler;
  action.sa_flags = SA_ONSTACK | SA_RESTART | SA_NODEFER;
  sigaction(number, &action, nullptr);
  channel->handled_signals |= uint64_t{1} << (number - 1);
}

// So that a stack overflow can still be reported.
void ProvideSignalStack() {
  constexpr size_t kSize = size_t{256} << 10;
  stack_t stack = {};
  sigaltstack(nullptr, &stack);
  if ((stack.ss_flags & SS_DISABLE) == 0) return;
  stack = {mmap(nullptr, kSize, PROT_READ | PROT_WRITE,
                MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
           0, kSize};
  if (stack.ss_sp != MAP_FAILED) sigaltstack(&stack, nullptr);
}

}  // namespace

void InstallCrashHandlers(Channel& shared, const HandlerOptions& chosen) {
  channel = &shared;
  options = chosen;
  worker_pid = getpid();

  ProvideSignalStack();
  const auto handle_if_allowed = [](std::initializer_list<int> numbers,
                                    void (*handler)(int)) {
    for (int number : numbers) {
      if ((options.signals >> (number - 1) & 1) != 0) Handle(number, handler);
    }
  };
  handle_if_allowed({SIGSEGV, SIGBUS, SIGABRT, SIGILL, SIGFPE, SIGTRAP},
                    OnDeadlySignal);
  handle_if_allowed({SIGINT, SIGTERM}, OnInterrupt);
  handle_if_allowed({SIGUSR1, SIGUSR2}, OnStopRequest);
  handle_if_allowed({SIGXFSZ}, OnFileSizeSignal);
  Handle(cerebro::VerdictSignal(), OnVerdict);
  atexit(OnExit);
  pthread_atfork(nullptr, nullptr, OnForkInChild);
  CallIfLinked(__sanitizer_set_death_callback, OnSanitizerDeath);
  if (options.may_patch_code) cerebro::TapSanitizerOutput(OnSanitizerOutput);
  // A sidecar would save the input, but could not turn _exit(0) into a failure.
  if (options.may_patch_code && channel->watcher_is_sidecar &&
      !cerebro::IsUnderDebugger(worker_pid)) {
    cerebro::ReplaceRawExit(OnRawExit);
  }

  if (options.limits.malloc_mb > 0) {
    cerebro::hooks::cerebro_malloc_limit = {
        (static_cast<size_t>(options.limits.malloc_mb) << 20) - 1,
        OnLargeAllocation};
  }
  if (options.limits.malloc_mb > 0 || options.count_allocations) {
    CallIfLinked(__sanitizer_install_malloc_and_free_hooks, OnMalloc, OnFree);
  }
}

void EndWorker(Ending ending, uint64_t detail) {
  if (BeginEndingOrWait(ending)) {
    channel->ending_detail = detail;
    const bool has_stack =
        cerebro::SummaryText(ending) != nullptr && ending != Ending::kRssLimit;
    if (!has_stack || !options.skip_known_crashes ||
        !IsKnownCrash(StackFingerprint() ^ static_cast<int>(ending) << 1)) {
      channel->ending_logged =
          cerebro::LogErrorLine(worker_pid, ending, detail, options.limits);
      if (has_stack) PrintStackTrace();
      if (ending == Ending::kRssLimit) {
        CallIfLinked(__sanitizer_print_memory_profile, 95, 8);
      }
    }
  }
  TakeLeaveOfSidecar(*channel);
  ExitAsEnded();
}

void FinishWorker(Channel& channel, cerebro::ExitStatus status) {
  channel.phase = Phase::kFinished;
  TakeLeaveOfSidecar(channel);
  cerebro::LeaveEngineCode();
  exit(status.value());
}

void WaitForEnd() {
  for (;;) pause();
}

}  // namespace fuzzer
