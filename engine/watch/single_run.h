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

namespace cerebro {

// Watches the first worker, and sees to it that its finding is saved.
class SingleRun {
 public:
  SingleRun(pid_t worker, Channel& channel, SignalInbox& inbox,
            std::string start_directory);

  // Returns when the worker has ended: with nothing if the mode is a
  // supervised one.
  std::optional<ExitStatus> Run();

  // What the worker made of the flags. Its directory is this process's by now.
  const Setup& setup() const { return *setup_; }

 private:
  void ReadSetup();
  void OnSignal(int signal);
  void Enforce();
  void ShowStatus();
  void Save(const Outcome& outcome);
  ExitStatus Conclude(const Outcome& outcome);

  Channel& channel_;
  SignalInbox& inbox_;
  const std::string start_directory_;
  const bool is_debugged_;
  WorkerWatch watch_;

  std::optional<Setup> setup_;
  std::optional<ArtifactWriter> artifacts_;
  std::optional<StopRules> stop_rules_;
  std::optional<StatusLine> status_line_;
  std::optional<ArtifactWriter::Saved> saved_;
  int64_t start_micros_ = 0;
  int64_t kill_at_micros_ = INT64_MAX;
  bool is_abandoned_ = false;
};

// For the first worker: lets its watcher know `setup`.
void ShareSetup(const Setup& setup, Channel& channel);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_WATCH_SINGLE_RUN_H_
