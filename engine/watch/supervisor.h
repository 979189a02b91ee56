#ifndef CEREBRO_ENGINE_WATCH_SUPERVISOR_H_
#define CEREBRO_ENGINE_WATCH_SUPERVISOR_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "engine/corpus/seed_writer.h"
#include "engine/flags/options.h"
#include "engine/process/launcher.h"
#include "engine/process/signal_inbox.h"
#include "engine/process/worker_watch.h"
#include "engine/report/artifacts.h"
#include "engine/report/bug_identifier.h"
#include "engine/report/outcome_log.h"
#include "engine/watch/mailbox.h"

namespace cerebro {

// Tell a restarted program that it is a worker, or one of -jobs.
inline constexpr char kChannelVariable[] = "CEREBRO_CHANNEL";
inline constexpr char kJobVariable[] = "CEREBRO_JOB";

// What a forked worker does, given its channel. It does not return.
using WorkerMain = std::function<void(Channel&)>;

// A worker whose stderr goes to its supervisor. Killed when destroyed.
class SupervisedWorker {
 public:
  // `stats` may be null. `is_talkative` is set when the worker may be waiting
  // for its output to be read.
  SupervisedWorker(ChannelMemory memory, int output_descriptor, pid_t pid,
                   FinalStats* stats, bool& is_talkative);
  ~SupervisedWorker();

  Channel& channel() const { return memory_.channel(); }
  Mailbox& mailbox() const { return Mailbox::Of(channel()); }
  WorkerWatch& watch() { return watch_; }

  // Returns what the worker has written since the last call.
  std::string ReadOutput();
  // The end of all that ReadOutput() has returned; long enough for a report.
  const std::string& recent_output() const { return recent_output_; }
  void ForgetOutput() { recent_output_.clear(); }

 private:
  const ChannelMemory memory_;
  const int output_descriptor_;

  std::string recent_output_;
  WorkerWatch watch_;
  FinalStats* const stats_;
  bool& is_talkative_;
};

// What the modes that run in the watcher have in common. This process never
// runs the target, so it outlives whatever the target does.
class Supervisor {
 public:
  // With `must_restart`, workers are not forked but started afresh: this
  // process has threads or a debugger, which a copy would lack. The current
  // directory is the one that the flags are relative to.
  Supervisor(WorkerMain worker_main, const Options& options, SignalInbox& inbox,
             const Launcher& launcher, bool must_restart);

  // `brief` fills in the mailbox before the worker starts. One that `is_aside`
  // only checks something: its runs do not count, and its stdout is muted. With
  // a `program`, it is started afresh from that file.
  absl::StatusOr<std::unique_ptr<SupervisedWorker>> StartWorker(
      absl::FunctionRef<void(Channel&)> brief, bool is_aside = false,
      const std::string& program = "");

  BugIdentifier& bugs() { return bugs_; }
  Bug Identify(const Outcome& outcome, const SupervisedWorker& worker) {
    return bugs_.Identify(outcome, worker.recent_output());
  }

  // Says that the target cannot bear patching, and spares later workers.
  void StopPatching();
  // Says that it needs ASan's fake stack, which later workers then keep.
  void KeepFakeStack();

  // The instrumented libraries that workers load and this process has not.
  std::vector<std::string>& libraries() { return libraries_; }
  // Their constructors are the target's code, so `work` is done in a copy of
  // this process that has loaded them, unless there are none.
  void WithLibraries(absl::FunctionRef<void()> work);

  // Waits for a worker's news, a signal, or at most `micros`.
  void Wait(int64_t micros = kTickMicros);

  bool is_interrupted() const { return is_interrupted_; }
  bool is_stop_requested() const { return is_stop_requested_; }
  void RestartWorkersAfresh() { must_restart_ = true; }
  bool must_restart() const { return must_restart_; }
  int64_t elapsed_micros() const { return NowMicros() - start_micros_; }

  const Options& options() const { return options_; }
  const Launcher& launcher() const { return launcher_; }
  const ArtifactWriter& artifacts() const { return artifacts_; }
  // For the journals of its workers.
  SeedWriter& seed_writer() { return seed_writer_; }
  // True once in each SeedWriter::kBatchMicros.
  bool IsBatchDue();
  // Of the workers that have ended.
  FinalStats& stats() { return stats_; }
  // Of those, and of the ones that run.
  StageCounts CountStages() const;

 private:
  const WorkerMain worker_main_;
  const Options& options_;
  SignalInbox& inbox_;
  const Launcher& launcher_;
  bool must_restart_;
  const ArtifactWriter artifacts_;
  const int64_t start_micros_;
  FinalStats stats_;
  BugIdentifier bugs_;
  SeedWriter seed_writer_;
  int64_t last_batch_micros_ = 0;
  std::vector<std::string> libraries_;
  bool leaves_code_alone_ = false;
  bool keeps_fake_stack_ = false;
  bool has_talkative_worker_ = false;
  bool is_interrupted_ = false;
  bool is_stop_requested_ = false;
};

// A worker that is killed may be the victim of something else. Only if that
// happens twice with one input is the input to blame.
class Suspect {
 public:
  // Returns whether the worker's work is to be tried again, with input() first.
  // If not, `outcome` is final. `running` is what the worker was given.
  bool Spare(Outcome& outcome, std::optional<std::string> running);

  const std::optional<std::string>& input() const { return input_; }

 private:
  std::optional<std::string> input_;
};

// Whether the worker was ended from outside, as far as can be told.
bool WasKilled(const Outcome& outcome);

// An error for a worker that ended where no input is to blame.
absl::Status WorkerFailure(const Outcome& outcome);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_WATCH_SUPERVISOR_H_
