#include "engine/process/worker_watch.h"

#include <poll.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "engine/process/process_info.h"

namespace cerebro {
namespace {

// Time counts only while the watcher itself runs. A longer gap means that the
// whole job was paused or the machine was suspended.
constexpr int64_t kMaxTickMicros = 200 * kMicrosPerMilli;
// A worker that ignores a verdict, or waits for a lock, for this long will not
// finish its report.
constexpr int64_t kStuckMicros = 300 * kMicrosPerMilli;
// Symbolizing a large program is slow.
constexpr int64_t kReportMicros = 30 * kMicrosPerSecond;
// So are exit handlers that write a profile or look for leaks, and -timeout is
// meant for one input.
constexpr int64_t kMinExitSeconds = 30;
// How long an interrupted worker may stay, and one that is writing a report.
// Half a report names no bug. Docker kills a container after ten seconds.
constexpr int64_t kInterruptMicros = 500 * kMicrosPerMilli;
constexpr int64_t kInterruptedReportMicros = 5 * kMicrosPerSecond;

// Whether `signal` is a request to stop, and so no failure of the target's.
bool IsRequest(int signal) {
  return signal == SIGINT || signal == SIGTERM || signal == SIGUSR1 ||
         signal == SIGUSR2;
}

template <size_t kSize>
std::string TextIn(const char (&buffer)[kSize]) {
  return {buffer, std::find(buffer, buffer + kSize, '\0')};
}

// As when the log is piped into `head`.
bool IsOutputClosed() {
  pollfd outputs[] = {{STDOUT_FILENO, 0, 0}, {STDERR_FILENO, 0, 0}};
  poll(outputs, 2, 0);
  return ((outputs[0].revents | outputs[1].revents) & (POLLERR | POLLHUP)) != 0;
}

}  // namespace

WorkerWatch::WorkerWatch(pid_t pid, Channel& channel)
    : pid_(pid), channel_(channel), last_tick_micros_(NowMicros()) {}

std::optional<Outcome> WorkerWatch::Poll() {
  const int64_t elapsed = NowMicros() - last_tick_micros_;
  if (!HasEnded() && elapsed >= kTickMicros / 2) {
    last_tick_micros_ += elapsed;
    Tick(std::min(elapsed, kMaxTickMicros));
  }
  if (interrupted_at_micros_) {
    has_reported_ |= is_reporting();
    if (NowMicros() - *interrupted_at_micros_ >=
        (has_reported_ ? kInterruptedReportMicros : kInterruptMicros))
      Kill();
  }
  if (!ended_) return std::nullopt;
  if (channel_.phase == Phase::kFinished) EndCall();
  return Describe();
}

std::optional<Outcome> WorkerWatch::Preview() {
  if (ended_) return std::nullopt;
  if (channel_.ending == Ending::kNone && !channel_.is_sanitizer_reporting() &&
      !IsOverdue())
    return std::nullopt;
  return Describe();
}

bool WorkerWatch::is_reporting() const {
  const Ending ending = channel_.ending;
  return ending != Ending::kInterrupted &&
         (ending != Ending::kNone || channel_.is_sanitizer_reporting() ||
          channel_.verdict != Ending::kNone);
}

bool WorkerWatch::IsOverdue() const {
  return stuck_micros_ > kStuckMicros || dying_micros_ > kReportMicros;
}

bool WorkerWatch::HasEnded() {
  if (ended_) return true;
  if (channel_.watcher_is_sidecar) {
    if (!channel_.parting && ReadProcessState(pid_).is_alive) return false;
    status_ = SIGKILL;  // There is no telling.
    return ended_ = true;
  }
  rusage usage = {};
  ended_ = wait4(pid_, &status_, killed_ ? 0 : WNOHANG, &usage) == pid_;
  peak_rss_bytes_ = std::max<uint64_t>(peak_rss_bytes_, usage.ru_maxrss << 10);
  return ended_;
}

pid_t WorkerWatch::runner() const {
  const pid_t stand_in = channel_.stand_in;
  return stand_in > 0 ? stand_in : pid_;
}

void WorkerWatch::Interrupt() {
  channel_.attention |= kInterrupt;
  if (!interrupted_at_micros_) interrupted_at_micros_ = NowMicros();
}

void WorkerWatch::Kill() {
  if (HasEnded()) return;
  kill(pid_, SIGKILL);
  killed_ = true;
  while (!HasEnded() && errno != ECHILD) SleepMicros(kMicrosPerMilli);
}

bool WorkerWatch::Forward(int signal) {
  if (ended_ || (channel_.handled_signals >> (signal - 1) & 1) != 0)
    return false;
  kill(pid_, signal);
  return true;
}

void WorkerWatch::Tick(int64_t elapsed) {
  const ProcessState state = ReadProcessState(runner());
  const uint64_t rss_bytes =
      state.is_alive ? state.rss_bytes : channel_.own_peak_rss_bytes.load();
  peak_rss_bytes_ = std::max(peak_rss_bytes_, rss_bytes);
  channel_.peak_rss_bytes = peak_rss_bytes_;
  if (IsPaused(state)) return;
  channel_.attention |= kTick;

  const uint64_t declined = channel_.declined_in_call;
  if (declined != 0 &&
      (declined != channel_.calls || channel_.phase != verdict_phase_)) {
    channel_.declined_in_call = 0;  // The run has ended after all.
    channel_.verdict = Ending::kNone;
    verdict_input_.reset();
  }
  const bool has_begun_report = channel_.ending != Ending::kNone ||
                                channel_.is_sanitizer_reporting() ||
                                channel_.declined_in_call != 0;
  if (has_begun_report || channel_.verdict != Ending::kNone) {
    // A tick late, so that a sidecar has saved the input by then.
    if (IsOverdue()) return Kill();
    if (channel_.has_child_ended && stuck_micros_ == 0) SendVerdictSignal();
    // A report needs malloc, whose lock the crash may have left held.
    const bool is_stuck = !has_begun_report || channel_.has_child_ended ||
                          IsWaitingForLock(runner(), channel_.reporting_thread);
    stuck_micros_ = is_stuck ? stuck_micros_ + elapsed : 0;
    dying_micros_ += elapsed;
    return;
  }
  dying_micros_ = stuck_micros_ = 0;
  TimeCall(elapsed);
  // Between runs the worker checks for itself, knowing its own share.
  if (limits_.rss_mb == 0 || call_micros_ == 0) return;
  const int64_t second = call_micros_ / kMicrosPerSecond;
  if (!state.is_alive && std::exchange(asked_second_, second) < second)
    SendVerdictSignal();
  CheckMemory(rss_bytes);
}

// A user may stop a worker, but so may its input. Nobody will continue one that
// is checking a finding, or whose time is up.
bool WorkerWatch::IsPaused(const ProcessState& state) const {
  if (!state.is_stopped) return state.is_held_by_debugger;
  if (!last_timeout_seconds_ && !channel_.is_aside) return true;
  if (channel_.phase != Phase::kTarget) kill(pid_, SIGCONT);
  return false;
}

void WorkerWatch::CheckMemory(uint64_t rss_bytes) {
  const uint64_t used =
      rss_bytes - std::min<uint64_t>(rss_bytes, channel_.engine_bytes);
  if (used > static_cast<uint64_t>(limits_.rss_mb) << 20)
    PassVerdict(Ending::kRssLimit, (used + (1 << 20) - 1) >> 20);
}

void WorkerWatch::TimeCall(int64_t elapsed) {
  const Phase phase = channel_.phase;
  const uint64_t call =
      phase == Phase::kFinished ? UINT64_MAX : channel_.calls.load();
  if (phase == Phase::kStarting || phase == Phase::kEngine ||
      call != timed_call_) {
    EndCall();
    timed_call_ = call;
    return;
  }
  call_micros_ += elapsed;
  const int64_t seconds = call_micros_ / kMicrosPerSecond;
  const int64_t trial_seconds = channel_.trial_seconds;
  if (phase == Phase::kFinished
          ? limits_.IsTimeout(seconds) && seconds >= kMinExitSeconds
          : limits_.IsTimeout(seconds) ||
                (trial_seconds > 0 && seconds >= trial_seconds) ||
                seconds >= last_timeout_seconds_.value_or(INT64_MAX)) {
    PassVerdict(Ending::kTimeout, seconds);
  } else if (limits_.slow_unit_seconds > 0 && phase == Phase::kTarget &&
             seconds >= limits_.slow_unit_seconds && !slow_input_) {
    slow_input_ = std::string(channel_.input());
    if (channel_.calls != call) slow_input_.reset();
  }
}

void WorkerWatch::EndCall() {
  if (slow_input_ && call_micros_ > slowest_call_micros_ * 11 / 10) {
    slow_unit_ = {*std::move(slow_input_), call_micros_ / kMicrosPerSecond};
  }
  slow_input_.reset();
  if (timed_call_ != UINT64_MAX) {
    slowest_call_micros_ = std::max(slowest_call_micros_, call_micros_);
  }
  call_micros_ = 0;
}

void WorkerWatch::PassVerdict(Ending verdict, uint64_t detail) {
  if (channel_.verdict != Ending::kNone) return;
  // The run may end at any moment, and the next input take its place.
  std::string input(channel_.input());
  verdict_phase_ = channel_.phase;
  if (verdict_phase_ != Phase::kFinished && channel_.calls != timed_call_)
    return;
  verdict_input_ = std::move(input);
  channel_.ending_detail = detail;
  channel_.verdict = verdict;
  SendVerdictSignal();
}

void WorkerWatch::SendVerdictSignal() const {
  if ((channel_.handled_signals >> (VerdictSignal() - 1) & 1) != 0) {
    const pid_t pid = runner();
    syscall(SYS_tgkill, pid, pid, VerdictSignal());
  }
}

// A crash of a large input is not its growth, and so needs no trailer.
Outcome WorkerWatch::Describe() {
  Outcome outcome = ReadOutcome();
  if (outcome.ending == Ending::kGaveUp) outcome.input.reset();
  if (!outcome.input) return outcome;
  if (channel_.detector != Detector::kGrowth ||
      outcome.ending == Ending::kGrowth || outcome.ending == Ending::kTimeout)
    outcome.detector = channel_.detector;
  if (outcome.detector != Detector::kNone) {
    outcome.trigger = TextIn(channel_.trigger);
    outcome.testimony = TextIn(channel_.testimony);
  } else if (!channel_.is_on_fast_heap) {
    std::string& input = *outcome.input;
    input.erase(input.size() -
                std::min<size_t>(input.size(), channel_.trailer_size));
  }
  return outcome;
}

Outcome WorkerWatch::ReadOutcome() {
  Outcome outcome;
  outcome.pid = pid_;
  outcome.ending = channel_.ending;
  outcome.phase =
      outcome.ending != Ending::kNone ? channel_.ending_phase : channel_.phase;
  outcome.detail = channel_.ending_detail;
  outcome.logged = channel_.ending_logged;
  outcome.fingerprint = channel_.crash_fingerprint;
  outcome.is_report_cut_short = channel_.is_report_cut_short;
  outcome.site_pc = channel_.site_pc;
  outcome.overflow = channel_.overflow;
  outcome.was_on_fast_heap = channel_.is_on_fast_heap;
  outcome.doubt = channel_.doubt;
  outcome.held_report = TextIn(channel_.held_report);
  outcome.report_path = TextIn(channel_.report_path);
  outcome.own_stack = TextIn(channel_.own_stack);
  outcome.origin_stack = TextIn(channel_.origin_stack);
  outcome.is_in_child = channel_.has_child_ended;
  outcome.mutator_seed = channel_.mutator_seed;
  if (ended_ && !killed_ && !channel_.parting) {
    outcome.exit_code = WIFEXITED(status_) ? WEXITSTATUS(status_) : 0;
    outcome.signal = WIFSIGNALED(status_) ? WTERMSIG(status_) : 0;
  }

  if (outcome.ending == Ending::kNone && channel_.is_sanitizer_reporting()) {
    outcome.ending = Ending::kSanitizerReport;
  }
  const bool has_exited = ended_ && !killed_ && outcome.signal == 0;
  if (outcome.ending == Ending::kNone &&
      (channel_.exits_on_purpose ||
       (has_exited && (channel_.declined_in_call != 0 ||
                       (channel_.may_exit && outcome.exit_code == 0))))) {
    outcome.phase = Phase::kFinished;
    if (!killed_) return outcome;
  }
  if (verdict_input_ &&
      (outcome.ending == Ending::kNone || outcome.ending == channel_.verdict)) {
    outcome.ending = channel_.verdict;
    outcome.phase = verdict_phase_;
    if (outcome.phase != Phase::kFinished) outcome.input = verdict_input_;
    return outcome;
  }
  const bool was_working =
      outcome.phase != Phase::kStarting && outcome.phase != Phase::kFinished;
  if (outcome.ending == Ending::kNone) {
    if (killed_ || (channel_.attention & kInterrupt) != 0) {
      outcome.ending = Ending::kInterrupted;
    } else if (was_working && !IsRequest(outcome.signal) &&
               !(outcome.signal == SIGPIPE && IsOutputClosed())) {
      outcome.unannounced = true;
      outcome.ending =
          outcome.signal != 0 ? Ending::kDeadlySignal : Ending::kTargetExited;
    }
  }
  const bool is_engines_own =
      outcome.phase == Phase::kEngine &&
      (outcome.ending == Ending::kFileSizeLimit || outcome.signal == SIGKILL);
  if (was_working && channel_.calls > 0 && outcome.ending != Ending::kNone &&
      outcome.ending != Ending::kInterrupted && !is_engines_own) {
    outcome.input = std::string(channel_.input());
  } else if (outcome.ending == Ending::kSanitizerReport && channel_.has_raced) {
    outcome.input = std::string(
        channel_.racing_input,
        std::min(channel_.racing_input_size, sizeof(channel_.racing_input)));
  }
  return outcome;
}

}  // namespace cerebro
