#ifndef CEREBRO_ENGINE_WATCH_SINGLE_RUN_H_
#define CEREBRO_ENGINE_WATCH_SINGLE_RUN_H_

#include <cstdint>
#include <optional>
#include <string>

#include "engine/flags/mode.h"
#include "engine/process/signal_inbox.h"
#include "engine/process/worker_watch.h"
#include "engine/report/artifacts.h"
#include "engine/report/status_line.h"
#include "engine/watch/stop_rules.h"
#include "engine/watch/supervisor.h"

namespace cerebro {

// Watches the first worker, and sees to it that its finding is saved.
class SingleRun {
 public:
  // `worker_main` and `must_restart` are for the supervisor, whose workers
  // replay a finding.
  SingleRun(pid_t worker, Channel& channel, SignalInbox& inbox,
            const Launcher& launcher, WorkerMain worker_main,
            bool must_restart);

  // Called before a finding is logged, unless it is null.
  void set_before_report(void (*call)()) { before_report_ = call; }

  // Returns when the worker has ended: with nothing if a supervisor has to go
  // on.
  std::optional<ExitStatus> Run();

  // What the worker made of the flags. Its directory is this process's by now.
  const Setup& setup() const { return *setup_; }
  Supervisor& supervisor() { return *supervisor_; }

 private:
  void ReadSetup();
  void OnSignal(int signal);
  void Enforce();
  void ShowStatus();
  void Save(const Outcome& outcome);
  bool GoesOnAfterGivingUp();
  bool Report(const Outcome& outcome);
  std::optional<ExitStatus> Conclude(const Outcome& outcome);

  Channel& channel_;
  SignalInbox& inbox_;
  const Launcher& launcher_;
  const WorkerMain worker_main_;
  const bool must_restart_;
  const bool is_debugged_;
  void (*before_report_)() = nullptr;
  WorkerWatch watch_;

  std::optional<Setup> setup_;
  std::optional<Supervisor> supervisor_;
  std::optional<StopRules> stop_rules_;
  std::optional<StatusLine> status_line_;
  std::optional<ArtifactWriter::Saved> saved_;
  int64_t start_micros_ = 0;
};

// For the first worker: lets its watcher know `setup`.
void ShareSetup(const Setup& setup, Channel& channel);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_WATCH_SINGLE_RUN_H_
