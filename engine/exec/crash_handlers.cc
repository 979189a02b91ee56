#include "engine/exec/crash_handlers.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/string_view.h"
#include "engine/base/arena.h"
#include "engine/base/clock.h"
#include "engine/base/random.h"
#include "engine/exec/crash_notes.h"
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
const std::function<void()>* last_words;

// The values of Channel::calls at the latest reports of UBSan and of others.
uint64_t ubsan_call;
uint64_t sanitizer_call;

// The target's children inherit the handlers and the channel, but what becomes
// of them is the target's business.
bool IsWorker() { return syscall(SYS_getpid) == worker_pid; }

void TakeLeaveOfSidecar(Channel& channel) {
  constexpr int kMaxMillis = 60000;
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

void TakeLeave() {
  if (options.skip_known_crashes) NoteReportPath(*channel);
  if (const auto* speak = std::exchange(last_words, nullptr)) (*speak)();
  TakeLeaveOfSidecar(*channel);
}

[[noreturn]] void ExitAsEnded() {
  TakeLeave();
  cerebro::Outcome outcome;
  outcome.ending = channel->ending;
  outcome.phase = channel->ending_phase;
  ExitNow(cerebro::ExitStatus::Of(outcome, options.exit_codes).value());
}

// A linker that folds equal functions sends the callers of any empty one to
// the listener. The runtime's short texts lie in a frame just above.
absl::string_view PrintedText(const char* argument) {
  constexpr size_t kNearBytes = 4096;
  constexpr size_t kLongest = 400;
  const auto* here = static_cast<const char*>(__builtin_frame_address(0));
  if (reinterpret_cast<uintptr_t>(argument) -
          reinterpret_cast<uintptr_t>(here) >
      kNearBytes)
    return {};
  size_t size = 0;
  for (const volatile char* at = argument; size < kLongest && *at != '\0'; ++at)
    ++size;
  return {argument, size};
}

// Symbolizing a report takes a hundred times as long as starting a new worker.
// Its first line, such as "==1==ERROR: AddressSanitizer: SEGV on ...", and the
// raw stack are enough to tell that it has been seen.
void OnSanitizerOutput(const char* output) {
  constexpr absl::string_view kTool = "Sanitizer: ";
  absl::string_view text = PrintedText(output);
  if (text.empty()) return;
  if (absl::StartsWith(text, "SUMMARY: ")) channel->reporting_in_call = 0;
  const size_t at = text.find(kTool);
  const bool is_ubsan = absl::StrContains(text, " runtime error: ");
  const bool is_other = at != absl::string_view::npos &&
                        !absl::StrContains(text, "Leak") &&
                        (absl::StrContains(text, "==ERROR: ") ||
                         absl::StrContains(text, "==WARNING: Memory"));
  if (!(is_ubsan || is_other) || !IsWorker() ||
      channel->ending != Ending::kNone)
    return;
  (is_other ? sanitizer_call : ubsan_call) = channel->calls;
  if (is_other) {
    channel->reporting_thread = syscall(SYS_gettid);
    channel->reporting_in_call = channel->calls.load();
  }
  // UBSan may well carry on.
  if (!options.skip_known_crashes || (is_ubsan && channel->knows_all_crashes))
    return;
  uint64_t fingerprint = StackFingerprint() + NoteOverflow(*channel);
  text = is_other ? text.substr(at + kTool.size()) : "";
  for (char c : text.substr(0, text.find_first_of(" :"))) {
    fingerprint = cerebro::Mix(fingerprint + c, 0x9E3779B97F4A7C15);
  }
  if (IsKnownCrash(*channel, fingerprint) &&
      BeginEndingOrWait(Ending::kSanitizerReport)) {
    ExitAsEnded();
  }
}

void OnSanitizerDeath() {
  if (!IsWorker() || !BeginEndingOrWait(Ending::kSanitizerReport)) return;
  if (options.skip_known_crashes && !channel->knows_all_crashes) {
    if (sanitizer_call != channel->calls) {
      if (ubsan_call != channel->calls) channel->crash_fingerprint = 0;
      NoteOverflow(*channel);
    }
    // TSan holds its locks here.
    if (__tsan_acquire == nullptr && channel->ending_phase != Phase::kFinished)
      NoteOwnStack(*channel);
  }
  TakeLeave();
}

// Takes it, if it is free.
bool IsCrashStateTaken() {
  return __sanitizer_acquire_crash_state != nullptr &&
         CallIfLinked(__sanitizer_acquire_crash_state) == 0;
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

bool MayBeReporting() {
  return sanitizer_call == channel->calls || ubsan_call == channel->calls ||
         channel->verdict != Ending::kNone;
}

void OnInterrupt(int number) {
  if (!IsWorker()) return RaiseWithDefaultAction(number);
  channel->attention |= cerebro::kInterrupt;
  // To end in a report would lose the finding. But the target may live on after
  // one, and a sidecar would not end it, so a second interrupt does.
  static bool has_waited;
  if (channel->ending != Ending::kNone ||
      (MayBeReporting() && !std::exchange(has_waited, true))) {
    signal(SIGPIPE, SIG_IGN);  // Ctrl-C has also ended the symbolizer.
  } else if (channel->phase == Phase::kTarget) {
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
  if (IsCrashStateTaken()) {
    channel->declined_in_call = channel->calls.load();
    return;
  }
  EndWorker(channel->verdict, channel->ending_detail);
}

void OnExit(int code, void*) {
  if (!IsWorker() || channel->phase == Phase::kFinished) return;
  if (channel->ending != Ending::kNone || channel->is_sanitizer_reporting() ||
      !((options.may_exit && code == 0) || IsCrashStateTaken())) {
    EndWorker(Ending::kTargetExited);
  }
  channel->exits_on_purpose = true;
  channel->phase = Phase::kFinished;
  TakeLeaveOfSidecar(*channel);
}

[[noreturn]] void OnRawExit(int code) {
  OnExit(code, nullptr);
  ExitNow(code);
}

void OnEngineOutOfMemory() {
  channel->phase = Phase::kFinished;
  TakeLeaveOfSidecar(*channel);
  ExitNow(cerebro::ExitStatus::Unfinished().value());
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
  on_exit(OnExit, nullptr);
  channel->may_exit = options.may_exit;
  cerebro::arena::exit_for_lack_of_memory = OnEngineOutOfMemory;
  pthread_atfork(nullptr, nullptr, OnForkInChild);
  CallIfLinked(__sanitizer_set_death_callback, OnSanitizerDeath);
  if (options.may_patch_code) cerebro::TapSanitizerOutput(OnSanitizerOutput);
  // For its stack. And a sidecar could not turn _exit(0) into a failure.
  if (options.may_patch_code &&
      !(channel->watcher_is_sidecar && cerebro::IsUnderDebugger(worker_pid))) {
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

LastWords::LastWords(std::function<void()> speak) : speak_(std::move(speak)) {
  last_words = &speak_;
}

LastWords::~LastWords() { last_words = nullptr; }

bool CanLimitAllocations() {
  if (cerebro::SanitizerOwnsHeap()) return true;
  static bool is_heard;
  auto& limit = cerebro::hooks::cerebro_malloc_limit;
  const auto old = std::exchange(limit, {0, [](size_t) { is_heard = true; }});
  void* (*volatile allocate)(size_t) = malloc;
  free(allocate(1));
  limit = old;
  return is_heard;
}

void EndWorker(Ending ending, uint64_t detail) {
  if (BeginEndingOrWait(ending)) {
    channel->ending_detail = detail;
    channel->ending_logged =
        cerebro::LogErrorLine(worker_pid, ending, detail, options.limits);
    channel->crash_fingerprint = 0;
    if (ending == Ending::kRssLimit) {
      CallIfLinked(__sanitizer_print_memory_profile, 95, 8);
    } else if (cerebro::SummaryText(ending) != nullptr) {
      const bool is_signal = ending == Ending::kDeadlySignal;
      if (options.skip_known_crashes && is_signal)
        channel->site_pc = InterruptedPc();
      const uintptr_t site = channel->site_pc;
      if (!options.skip_known_crashes ||
          !IsKnownCrash(*channel, StackFingerprint() + Fingerprint({&site, 1}) +
                                      2 * static_cast<uint64_t>(ending))) {
        PrintStackTrace(/*is_exact=*/options.skip_known_crashes && is_signal &&
                        detail != SIGABRT);
      }
    }
  }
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
