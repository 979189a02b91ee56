#include "engine/watch/single_run.h"

#include <unistd.h>

#include <utility>

#include "engine/base/files.h"
#include "engine/base/log.h"
#include "engine/flags/flags.h"
#include "engine/process/process_info.h"
#include "engine/report/outcome_log.h"
#include "engine/report/progress_log.h"
#include "engine/watch/mailbox.h"
#include "engine/watch/replay_check.h"

namespace cerebro {

void ShareSetup(const Setup& setup, Channel& channel) {
  Mailbox& mailbox = Mailbox::Of(channel);
  std::vector<std::string> strings = setup.arguments;
  strings.insert(strings.begin(), CurrentDirectory());
  mailbox.PutStrings(strings);
  mailbox.first.mode = setup.mode;
  mailbox.first.random_seed = setup.options.seed;
  mailbox.first.loads_libraries = setup.options.loads_libraries;
  mailbox.first.is_configured = true;
  channel.WakeWatcher();
  SetLogWipesStatusLine(setup.mode == Mode::kFuzz &&
                        setup.options.verbosity != 0 &&
                        StatusLine::IsPossible());
}

SingleRun::SingleRun(pid_t worker, Channel& channel, SignalInbox& inbox,
                     const Launcher& launcher, WorkerMain worker_main,
                     bool must_restart)
    : channel_(channel),
      inbox_(inbox),
      launcher_(launcher),
      worker_main_(std::move(worker_main)),
      must_restart_(must_restart),
      is_debugged_(channel.watcher_is_sidecar && IsUnderDebugger(worker)),
      watch_(worker, channel) {}

std::optional<ExitStatus> SingleRun::Run() {
  for (;;) {
    const int signal = inbox_.Wait(kTickMicros);
    launcher_.ReapOrphans();
    const std::optional<Outcome> outcome = watch_.Poll();
    ReadSetup();
    // Whoever signals a sidecar means the fuzzer, which has its own handlers.
    if (signal != 0 && !channel_.watcher_is_sidecar) OnSignal(signal);
    Enforce();
    if (!outcome) {
      ShowStatus();
      if (stop_rules_ &&
          (supervisor_->IsBatchDue() || channel_.journal.is_filling_up()))
        supervisor_->seed_writer().Drain(channel_.journal);
    } else if (setup_ && IsSupervised(setup_->mode) &&
               (channel_.attention & kInterrupt) == 0) {
      return std::nullopt;
    } else {
      return Conclude(*outcome);
    }
  }
}

void SingleRun::ReadSetup() {
  const Mailbox& mailbox = Mailbox::Of(channel_);
  if (setup_ || !mailbox.first.is_configured) return;
  std::vector<std::string> arguments = mailbox.Strings();
  const std::string directory = std::move(arguments[0]);
  arguments.erase(arguments.begin());
  // If it is gone, the absolute paths below fail and say so.
  [[maybe_unused]] const int ignored = chdir(directory.c_str());
  Options options = ParseFlags(arguments)->options;
  options.seed = mailbox.first.random_seed;
  options.loads_libraries = mailbox.first.loads_libraries;

  if (mailbox.first.mode == Mode::kFuzz) stop_rules_.emplace(options);
  if (stop_rules_)
    status_line_.emplace(options.verbosity != 0 && !is_debugged_);
  watch_.SetLimits(options.limits());
  setup_ = Setup{std::move(arguments), std::move(options), mailbox.first.mode};
  supervisor_.emplace(worker_main_, setup_->options, inbox_, launcher_,
                      must_restart_);
  start_micros_ = NowMicros();
}

void SingleRun::OnSignal(int signal) {
  const bool is_interrupt = signal == SIGINT || signal == SIGTERM;
  if (setup_ && setup_->options.LeavesAlone(signal)) {
    watch_.Forward(signal);
  } else if (is_interrupt) {
    watch_.Interrupt();
    watch_.Forward(signal);
  } else if (channel_.phase == Phase::kStarting || !watch_.Forward(signal)) {
    channel_.attention |= kStopRequested;
  }
}

void SingleRun::Enforce() {
  if (!stop_rules_) return;
  const auto save_early = [this](const Outcome& preview) {
    // The target may live on after a sanitizer's report.
    if (channel_.ending != Ending::kNone || !channel_.is_sanitizer_reporting())
      Save(preview);
  };
  Tend(watch_, {*stop_rules_, supervisor_->artifacts(), save_early});
}

void SingleRun::ShowStatus() {
  // Nothing may come between the lines of a report.
  if (!status_line_ || channel_.ending != Ending::kNone ||
      channel_.is_sanitizer_reporting() || channel_.phase == Phase::kFinished) {
    return;
  }
  status_line_->Show({.micros = NowMicros() - start_micros_,
                      .max_seconds = setup_->options.max_total_time,
                      .runs = channel_.runs,
                      .max_runs = setup_->options.runs,
                      .edges = channel_.covered_edges,
                      .features = channel_.covered_features,
                      .seeds = channel_.corpus_size});
}

void SingleRun::Save(const Outcome& outcome) {
  if (saved_ || !outcome.input || setup_->mode == Mode::kReplay) return;
  // Quitting a debugger kills the process too, crash or no crash.
  const bool is_in_doubt =
      outcome.is_finding() && is_debugged_ && outcome.unannounced;
  saved_ = supervisor_->artifacts().Save(
      is_in_doubt ? "last-input" : outcome.input_kind(), *outcome.input,
      /*may_use_exact_path=*/outcome.is_finding() && !is_in_doubt);
}

// Returns false if the failure is the engine's own doing.
bool SingleRun::Report(const Outcome& outcome) {
  Save(outcome);
  if (before_report_ != nullptr) before_report_();
  std::optional<Variant> variant = Variant{
      {{}, outcome.artifact_kind(), outcome.held_report + outcome.testimony},
      outcome.input.value_or("")};
  if (saved_ && outcome.is_finding() && !is_debugged_) {
    const auto history = [this] { return channel_.inputs.History(); };
    variant = CheckReplay(
        *supervisor_, {outcome, variant->bug, history, channel_.patches_code});
    const bool is_blamed = variant && variant->replay != Variant::kBuiltUp;
    if (!is_blamed || variant->input != *outcome.input) {
      unlink(saved_->path.c_str());
      saved_.reset();
    }
    if (!variant) return false;
    if (is_blamed && !saved_)
      saved_ = supervisor_->artifacts().Save(outcome.artifact_kind(),
                                             variant->input);
  }
  LogText(variant->bug.report);
  if (!is_debugged_ || !outcome.unannounced)
    LogOutcome(outcome, setup_->options.limits());
  if (saved_) {
    LogInput(variant->input);
    supervisor_->artifacts().Announce(*saved_, variant->input);
  }
  ExplainReplay(*variant, supervisor_->artifacts());
  return true;
}

// That has ended the worker, but not the work. Returns whether there is more.
bool SingleRun::GoesOnAfterGivingUp() {
  std::vector<std::string>& paths = setup_->options.paths;
  if (setup_->mode != Mode::kReplay) {
    setup_->mode = Mode::kFleet;
    return true;
  }
  if (channel_.seeds_left == 0) return false;
  paths.erase(paths.begin(), paths.end() - channel_.seeds_left);
  setup_->mode = Mode::kRegress;
  return true;
}

std::optional<ExitStatus> SingleRun::Conclude(const Outcome& outcome) {
  status_line_.reset();
  if (!setup_) {
    if (outcome.ending == Ending::kInterrupted) LogInterrupted(outcome.pid);
    return ExitStatus::Of(outcome, {});
  }
  if (outcome.ending == Ending::kGaveUp && GoesOnAfterGivingUp())
    return std::nullopt;
  const Options& options = setup_->options;
  FinalStats stats;
  stats.Add(watch_, channel_);
  stats.micros = NowMicros() - start_micros_;
  // Ahead of the replay, which can take long; but the finding comes first.
  Save(outcome);
  supervisor_->seed_writer().Drain(channel_.journal);
  if (!Report(outcome)) {
    setup_->mode = Mode::kFleet;
    int64_t& seconds = setup_->options.max_total_time;
    if (seconds > 0)
      seconds = std::max<int64_t>(1, seconds - stats.micros / kMicrosPerSecond);
    return std::nullopt;
  }
  const bool is_left_alone = outcome.unannounced && outcome.signal != 0 &&
                             options.LeavesAlone(outcome.signal);
  ExitStatus status = is_left_alone
                          ? ExitStatus::BySignal(outcome.signal)
                          : ExitStatus::Of(outcome, options.exit_codes());
  if (!supervisor_->seed_writer().Finish() && status.ok())
    status = ExitStatus::Unfinished();
  if (status.ok() && setup_->mode == Mode::kFuzz) LogOmissions(stats);
  if (options.print_final_stats != 0) LogFinalStats(stats);
  return status;
}

}  // namespace cerebro
