// The engine's C interface, and the split into a watcher and a worker.

#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <optional>

#include "engine/base/log.h"
#include "engine/driver/worker_main.h"
#include "engine/exec/sanitizer.h"
#include "engine/process/process_info.h"
#include "engine/search/custom_mutants.h"
#include "engine/watch/single_run.h"
#include "engine/watch/supervisor.h"

extern "C" __attribute__((weak)) void __tsan_acquire(void*);

namespace cerebro {
namespace {

// A watcher skips the exit handlers, which belong to the user's code.
[[noreturn]] void ExitWatcher(int status) {
  fflush(nullptr);
  if (status < 0) DieBySignal(-status);
  ExitNow(status);
}

template <typename T>
T& ValueOrExit(absl::StatusOr<T>& value) {
  if (!value.ok()) ExitWatcher(LogMistake(value.status()));
  return *value;
}

absl::StatusOr<int> RunSupervisedMode(Mode mode, Supervisor& supervisor) {
  switch (mode) {
    case Mode::kJobs:
      return RunJobs(supervisor);
    case Mode::kMerge:
      return RunMerge(supervisor);
    case Mode::kMinimize:
      return RunMinimize(supervisor);
    case Mode::kCleanse:
      return RunCleanse(supervisor);
    case Mode::kRegress:
      return RunRegress(supervisor);
    default:
      return RunFleet(supervisor);
  }
}

[[noreturn]] void Supervise(Mode mode, Supervisor supervisor) {
  absl::StatusOr<int> status = RunSupervisedMode(mode, supervisor);
  if (absl::IsCancelled(status.status())) {
    LogInterrupted(getpid());
    status = kExitInterrupted;
  } else if (!status.ok()) {
    status = LogMistake(status.status());
  }
  supervisor.stats().micros = supervisor.elapsed_micros();
  if (supervisor.options().print_final_stats != 0 && mode != Mode::kJobs) {
    LogFinalStats(supervisor.stats());
  }
  ExitWatcher(*status);
}

// This process becomes the watcher, so that it has the last word on the exit
// code. The user's code runs in a child.
[[noreturn]] void RunAsParent(const Harness& harness, Channel& channel) {
  SignalInbox inbox;
  const Launcher launcher(inbox, CurrentDirectory());
  absl::StatusOr<pid_t> worker = launcher.Fork({}, [&] {
    const Setup setup = Configure(harness, channel);
    ShareSetup(setup, channel);
    if (IsSupervised(setup.mode)) ExitWatcher(0);
    Work(harness, setup, channel, {});
  });
  SingleRun watch(ValueOrExit(worker), channel, inbox,
                  launcher.start_directory());
  if (const std::optional<int> status = watch.Run()) ExitWatcher(*status);
  // A request that came during LLVMFuzzerInitialize is for the supervisor.
  if ((channel.attention & kStopRequested) != 0) raise(SIGUSR1);
  Supervise(watch.setup().mode,
            Supervisor(harness, watch.setup().options, inbox, launcher,
                       /*must_restart=*/false));
}

// Forks twice, so that the target finds no child that it did not start.
void StartSidecar(Channel& channel, const std::string& start_directory) {
  const pid_t worker = getpid();
  channel.watcher = 0;
  channel.watcher_is_sidecar = true;
  const pid_t middle = fork();
  if (middle != 0) {
    if (middle < 0)
      ExitWatcher(LogMistake(SystemError("cannot watch", ExecutablePath())));
    waitpid(middle, nullptr, 0);
    return;
  }
  if (fork() == 0) {
    SignalInbox inbox;
    channel.watcher = getpid();
    SingleRun(worker, channel, inbox, start_directory).Run();
    channel.released = true;
  }
  ExitNow(0);
}

// The user's code stays in this process, with its threads and its debugger.
[[noreturn]] void RunInPlace(const Harness& harness, Channel& channel) {
  const std::string start_directory = CurrentDirectory();
  const Setup setup = Configure(harness, channel);
  if (IsSupervised(setup.mode)) {
    SignalInbox inbox;
    const Launcher launcher(inbox, start_directory);
    Supervise(setup.mode, Supervisor(harness, setup.options, inbox, launcher,
                                     /*must_restart=*/true));
  }
  ShareSetup(setup, channel);
  StartSidecar(channel, start_directory);
  Work(harness, setup, channel, {});
}

bool CanMoveToChild() {
  const int own_threads = __tsan_acquire != nullptr ? 2 : 1;  // TSan has one.
  return ReadProcessState(getpid()).threads <= own_threads &&
         !IsUnderDebugger(getpid());
}

}  // namespace
}  // namespace cerebro

CEREBRO_HOOK int LLVMFuzzerRunDriver(int* argc, char*** argv,
                                     cerebro::TargetFunction target) {
  using cerebro::ChannelMemory;
  cerebro::EnterEngineCode();
  const cerebro::Harness harness = {
      argc, argv, target, cerebro::TakeRestartValue(cerebro::kJobVariable)};
  const int descriptor = cerebro::TakeRestartValue(cerebro::kChannelVariable);
  absl::StatusOr<ChannelMemory> memory =
      descriptor >= 0 ? ChannelMemory::Attach(descriptor)
                      : ChannelMemory::Create(/*survives_exec=*/false);
  cerebro::Channel& channel = cerebro::ValueOrExit(memory).channel();
  if (descriptor >= 0) Work(harness, Configure(harness, channel), channel, {});
  if (cerebro::CanMoveToChild()) cerebro::RunAsParent(harness, channel);
  cerebro::RunInPlace(harness, channel);
}

CEREBRO_HOOK size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t limit) {
  return cerebro::MutateForHarness(data, size, limit);
}
