#include "engine/exec/crash_handlers.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/string_view.h"
#include "analyzer/binary/machine_code.h"
#include "engine/base/arena.h"
#include "engine/base/clock.h"
#include "engine/base/random.h"
#include "engine/base/sanitizer.h"
#include "engine/exec/crash_notes.h"
#include "engine/exec/engine_failure.h"
#include "engine/exec/hang_site.h"
#include "engine/exec/runtime_patches.h"
#include "engine/exec/stack_trace.h"
#include "engine/exec/suspect_report.h"
#include "engine/exec/throw_site.h"
#include "engine/exec/witness.h"
#include "engine/process/children.h"
#include "engine/process/process_info.h"
#include "sancov-hooks/modules.h"

namespace fuzzer {

using cerebro::CallIfLinked;
using cerebro::Channel;
using cerebro::Ending;
using cerebro::ExitNow;
using cerebro::Phase;

bool is_forked_child;
absl::string_view targets_input;

namespace {

Channel* channel;
HandlerOptions options;
pid_t worker_pid;
std::atomic<long> ending_thread;
const std::function<void()>* last_words;

// The values of Channel::calls at the latest reports of UBSan and of others.
uint64_t ubsan_call;
uint64_t sanitizer_call;

bool has_forked;
uint64_t forking_call;  // In a child.
bool is_child_exiting;
bool is_child_racing;
bool has_chosen_to_fail;  // By the sanitizer's report.

// The target's children inherit the handlers and the channel. Their crashes
// count, but not how they exit.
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

// Returns false if this thread has been here before, so that its report has
// failed, or if it is a child's and comes too late.
bool BeginEndingOrWait(Ending ending) {
  cerebro::EnterEngineCode();
  cerebro::hooks::SetMode(0);
  const long thread = syscall(SYS_gettid);
  if (!channel->BeginEnding(ending)) {
    if (ending_thread == thread || !IsWorker()) return false;
    WaitForEnd();
  }
  channel->reporting_thread = ending_thread = thread;
  // The worker has moved on, but a replay will find the input in its history.
  if (!IsWorker() && forking_call != channel->calls)
    channel->inputs.Keep(targets_input);
  channel->WakeWatcher();
  return true;
}

void TakeLeave() {
  if (witness != nullptr && IsWorker()) {
    witness->OnEnding(channel->ending);
    if (!channel->is_report_cut_short && channel->ending != Ending::kGaveUp)
      NoteTestimony(*channel);
  }
  if (options.skip_known_crashes) NoteReportPath(*channel);
  if (!IsWorker()) {
    if (ending_thread == syscall(SYS_gettid)) channel->has_child_ended = true;
    return channel->WakeWatcher();
  }
  // The inputs before this one are not run again.
  static bool has_written_profile;
  if (options.skip_known_crashes && !channel->is_aside &&
      channel->ending_phase != Phase::kFinished &&
      !std::exchange(has_written_profile, true)) {
    CallIfLinked(__llvm_profile_write_file);
    CallIfLinked(__gcov_dump);
  }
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

// `signal` is 0 for an exit.
void EndIfExcused(int signal) {
  if (witness == nullptr || !IsWorker() || channel->ending != Ending::kNone)
    return;
  cerebro::EnterEngineCode();
  if (witness->Excuses(signal)) EndWorker(Ending::kGaveUp);
}

// Nobody may look at a child's exit code, so it ends with that report.
void OnRace() {
  if (IsWorker()) return NoteRace(*channel);
  is_child_racing = true;
}

// Symbolizing a report takes a hundred times as long as starting a new worker.
// Its first line, such as "==1==ERROR: AddressSanitizer: SEGV on ...", and the
// raw stack are enough to tell that it has been seen.
void OnSanitizerOutput(absl::string_view text) {
  constexpr absl::string_view kTool = "Sanitizer: ";
  HoldSuspectReport(*channel);
  if (absl::StrContains(text, "WARNING: ThreadSanitizer: ")) OnRace();
  if (absl::StartsWith(text, "SUMMARY: ")) {
    channel->reporting_in_call = 0;
    if (is_child_racing && BeginEndingOrWait(Ending::kSanitizerReport))
      ExitAsEnded();
  }
  const size_t at = text.find(kTool);
  const bool is_ubsan = absl::StrContains(text, " runtime error: ");
  const bool is_other = at != absl::string_view::npos &&
                        !absl::StrContains(text, "Leak") &&
                        (absl::StrContains(text, "==ERROR: ") ||
                         absl::StrContains(text, "==WARNING: Memory"));
  if (!(is_ubsan || is_other) || is_child_exiting ||
      channel->ending != Ending::kNone)
    return;
  const absl::string_view error =
      is_other ? text.substr(at + kTool.size(),
                             text.find_first_of(" :", at + kTool.size()) - at -
                                 kTool.size())
               : "";
  const bool is_chosen = error == "ABRT" || error == "ILL" || error == "TRAP";
  if (is_chosen) EndIfExcused(SIGABRT);
  (is_other ? sanitizer_call : ubsan_call) = channel->calls;
  if (is_other) {
    channel->reporting_thread = syscall(SYS_gettid);
    channel->reporting_in_call = channel->calls.load();
  }
  // UBSan may well carry on.
  if (!options.skip_known_crashes || (is_ubsan && channel->knows_all_crashes) ||
      IsEngineFailure(*channel, nullptr))
    return;
  // A plain run must not be cut short for the suspect that it checks.
  uint64_t fingerprint = StackFingerprint() + NoteOverflow(*channel) +
                         (channel->doubt != cerebro::Doubt::kNone ? 2 : 0);
  has_chosen_to_fail = is_chosen;
  if (has_chosen_to_fail) fingerprint += Fingerprint(LastThrow().pcs);
  for (char c : error) {
    fingerprint = cerebro::Mix(fingerprint + c, 0x9E3779B97F4A7C15);
  }
  if (IsKnownCrash(*channel, fingerprint) &&
      BeginEndingOrWait(Ending::kSanitizerReport)) {
    ExitAsEnded();
  }
}

void OnSanitizerDeath() {
  if (IsWorker() && IsEngineFailure(*channel, nullptr))
    EndWorker(Ending::kEngineFailure);
  if (is_child_exiting || !BeginEndingOrWait(Ending::kSanitizerReport)) return;
  if (options.skip_known_crashes && !channel->knows_all_crashes) {
    if (sanitizer_call != channel->calls) {
      if (ubsan_call != channel->calls) channel->crash_fingerprint = 0;
      NoteOverflow(*channel);
    }
    // TSan holds its locks here.
    if (__tsan_acquire == nullptr && channel->ending_phase != Phase::kFinished)
      NoteOwnStack(*channel);
    if (has_chosen_to_fail) NoteLastThrow(*channel);
  }
  TakeLeave();
}

// Takes it, if it is free.
bool IsCrashStateTaken() {
  return __sanitizer_acquire_crash_state != nullptr &&
         CallIfLinked(__sanitizer_acquire_crash_state) == 0;
}

void OnDeadlySignal(int number, siginfo_t* signal, void*) {
  // After its report a sanitizer may abort, and that is then how we end. And a
  // target may end its child with any signal.
  if (channel->ending == Ending::kSanitizerReport ||
      (!IsWorker() && signal->si_code <= 0 && signal->si_pid != getpid())) {
    return RaiseWithDefaultAction(number);
  }
  EndIfExcused(number);
  EndWorker(IsWorker() && IsEngineFailure(*channel, signal)
                ? Ending::kEngineFailure
                : Ending::kDeadlySignal,
            number);
}

void OnFileSizeSignal(int number, siginfo_t*, void*) {
  if (!IsWorker()) return RaiseWithDefaultAction(number);
  EndWorker(Ending::kFileSizeLimit);
}

bool MayBeReporting() {
  return sanitizer_call == channel->calls || ubsan_call == channel->calls ||
         channel->verdict != Ending::kNone;
}

void OnInterrupt(int number, siginfo_t*, void*) {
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

void OnStopRequest(int number, siginfo_t*, void*) {
  if (!IsWorker()) return RaiseWithDefaultAction(number);
  channel->attention |= cerebro::kStopRequested;
}

void OnVerdict(int, siginfo_t*, void*) {
  if (channel->has_child_ended) ExitAsEnded();
  if (channel->verdict == Ending::kNone) {
    channel->own_peak_rss_bytes = cerebro::UsagePeakBytes();
    return;
  }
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
  // What other threads held would look leaked to a child's last check.
  if (is_forked_child) is_child_exiting = true;
  if (!IsWorker() || channel->phase == Phase::kFinished) return;
  EndIfExcused(0);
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

void OnFork() {
  has_forked = true;
  if (!is_forked_child) forking_call = channel->calls;
}

void OnForkInChild() { is_forked_child = true; }

bool HasNoChildren() {
  siginfo_t info = {};
  return waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) != 0;
}

using Handler = void (*)(int, siginfo_t*, void*);

void Handle(int number, Handler handler) {
  struct sigaction action = {};
  sigaction(number, nullptr, &action);
  if (action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN) return;
  action = {};
  action.sa_sigaction = handler;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART | SA_NODEFER;
  sigaction(number, &action, nullptr);
  channel->handled_signals |= uint64_t{1} << (number - 1);
}

// `signal` is 0 if there is none.
void ReportStack(Ending ending, int signal) {
  if (!options.skip_known_crashes) return PrintStackTrace(/*is_exact=*/false);
  if (signal != 0) channel->site_pc = InterruptedPc();
  const uintptr_t site = channel->site_pc;
  const bool is_chosen = ending == Ending::kTargetExited || signal == SIGABRT ||
                         signal == SIGILL || signal == SIGTRAP;
  if (IsKnownCrash(*channel,
                   StackFingerprint() + Fingerprint({&site, 1}) +
                       2 * static_cast<uint64_t>(ending) +
                       (is_chosen ? Fingerprint(LastThrow().pcs) : 0)))
    return;
  PrintStackTrace(/*is_exact=*/signal != 0 && signal != SIGABRT);
  if (is_chosen) NoteLastThrow(*channel);
}

}  // namespace

void ProvideSignalStack(size_t least_bytes) {
  const size_t size = std::max(least_bytes, size_t{256} << 10);
  stack_t stack = {};
  sigaltstack(nullptr, &stack);
  if ((stack.ss_flags & SS_DISABLE) == 0 && stack.ss_size >= least_bytes)
    return;
  stack = {mmap(nullptr, size, PROT_READ | PROT_WRITE,
                MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
           0, size};
  if (stack.ss_sp != MAP_FAILED) sigaltstack(&stack, nullptr);
}

void GiveUpIfCallFailed() {
  if (channel != nullptr && channel->detector == cerebro::Detector::kAlloc)
    EndIfExcused(0);
}

void InstallCrashHandlers(Channel& shared, const HandlerOptions& chosen) {
  channel = &shared;
  options = chosen;
  worker_pid = getpid();

  ProvideSignalStack(0);
  const auto handle_if_allowed = [](absl::Span<const int> numbers,
                                    Handler handler) {
    for (int number : numbers) {
      if ((options.signals >> (number - 1) & 1) != 0) Handle(number, handler);
    }
  };
  handle_if_allowed(cerebro::kCrashSignals, OnDeadlySignal);
  handle_if_allowed({SIGINT, SIGTERM}, OnInterrupt);
  handle_if_allowed({SIGUSR1, SIGUSR2}, OnStopRequest);
  handle_if_allowed({SIGXFSZ}, OnFileSizeSignal);
  Handle(cerebro::VerdictSignal(), OnVerdict);
  on_exit(OnExit, nullptr);
  channel->may_exit = options.may_exit;
  cerebro::arena::exit_for_lack_of_memory = OnEngineOutOfMemory;
  pthread_atfork(OnFork, nullptr, OnForkInChild);
  // A first failure is replayed, which shows its exception.
  if (options.skip_known_crashes &&
      (channel->is_aside || channel->known_crash_count > 0))
    NoteThrows();
  CallIfLinked(__sanitizer_set_death_callback, OnSanitizerDeath);
  if (options.may_patch_code) cerebro::TapSanitizerOutput(OnSanitizerOutput);
  // For its stack. And a sidecar could not turn _exit(0) into a failure.
  if (options.may_patch_code &&
      !(channel->watcher_is_sidecar && cerebro::IsUnderDebugger(worker_pid))) {
    cerebro::ReplaceRawExit(OnRawExit);
  }
}

void StandInForWorker() {
  channel->stand_in = worker_pid = static_cast<pid_t>(syscall(SYS_getpid));
  is_forked_child = has_forked = false;
  targets_input = channel->input();
}

LastWords::LastWords(std::function<void()> speak) : speak_(std::move(speak)) {
  last_words = &speak_;
}

LastWords::~LastWords() { last_words = nullptr; }

void EndWorker(Ending ending, uint64_t detail) {
  if (BeginEndingOrWait(ending)) {
    channel->ending_detail = detail;
    options.limits.trial_seconds = channel->trial_seconds;
    channel->ending_logged =
        cerebro::LogErrorLine(worker_pid, ending, detail, options.limits);
    channel->crash_fingerprint = 0;
    if (ending == Ending::kRssLimit) {
      if (channel->is_aside) NoteHeaviestAllocation(*channel);
      CallIfLinked(__sanitizer_print_memory_profile, 95, 8);
    } else if (ending == Ending::kEngineFailure) {
      // With no signal, a sanitizer has given the stack.
      if (detail != 0) PrintStackTrace(/*is_exact=*/true);
    } else if (cerebro::SummaryText(ending) != nullptr &&
               ending != Ending::kUninit && ending != Ending::kGrowth) {
      ReportStack(ending, ending == Ending::kDeadlySignal ? detail : 0);
    }
  }
  ExitAsEnded();
}

void FinishWorker(Channel& channel, cerebro::ExitStatus status) {
  cerebro::hooks::PrepareModulesForExit();
  AwaitChildren();
  channel.phase = Phase::kFinished;
  TakeLeaveOfSidecar(channel);
  // A program's exit handlers and destructors belong to its runs.
  if (channel.runs_program) ExitNow(status.value());
  cerebro::LeaveEngineCode();
  cerebro::ClearSpareRegisters();
  exit(status.value());
}

void AwaitChildren() {
  constexpr int kGraceMillis = 100;
  if (!has_forked) return;
  for (int i = 0; !HasNoChildren() && channel->ending == Ending::kNone &&
                  (i < kGraceMillis || channel->is_sanitizer_reporting());
       ++i)
    cerebro::SleepMicros(cerebro::kMicrosPerMilli);
  if (channel->ending != Ending::kNone) WaitForEnd();
}

void WaitForEnd() {
  for (;;) pause();
}

}  // namespace fuzzer
