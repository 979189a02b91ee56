// The engine's C interface, and the split into a watcher and a worker.

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "analyzer/binary/binary_model.h"
#include "engine/base/sanitizer.h"
#include "engine/driver/start.h"
#include "engine/driver/worker_main.h"
#include "engine/exec/engine_failure.h"
#include "engine/exec/runtime_patches.h"
#include "engine/flags/flags.h"
#include "engine/fleet/fleet.h"
#include "engine/heap/seam.h"
#include "engine/heap/shortcuts.h"
#include "engine/modes/modes.h"
#include "engine/process/process_info.h"
#include "engine/search/mutant_source.h"
#include "engine/watch/mailbox.h"
#include "engine/watch/single_run.h"
#include "sancov-hooks/loaded_object.h"

namespace cerebro {
namespace {

// A watcher skips the exit handlers, which belong to the user's code.
[[noreturn]] void ExitWatcher(ExitStatus status) {
  fflush(nullptr);
  if (status.value() < 0) DieBySignal(-status.value());
  ExitNow(status.value());
}

template <typename T>
T& ValueOrExit(absl::StatusOr<T>& value) {
  if (!value.ok()) ExitWatcher(ExitStatus::Of(value.status()));
  return *value;
}

absl::StatusOr<ExitStatus> RunSupervisedMode(Mode mode, Supervisor& supervisor,
                                             const InputFormat* format) {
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
      return RunFleet(supervisor, format);
  }
}

[[noreturn]] void Supervise(Mode mode, Supervisor& supervisor,
                            const InputFormat* format) {
  seam::PrepareForForks();
  const ExitStatus status =
      ExitStatus::Of(RunSupervisedMode(mode, supervisor, format));
  supervisor.stats().micros = supervisor.elapsed_micros();
  if ((status.ok() && (mode == Mode::kFleet || mode == Mode::kMerge ||
                       mode == Mode::kRegress)) ||
      supervisor.stats().seeds_left > 0)
    LogOmissions(supervisor.stats());
  if (supervisor.options().print_final_stats != 0 && mode != Mode::kJobs) {
    LogFinalStats(supervisor.stats());
  }
  ExitWatcher(status);
}

[[noreturn]] void RunFirstWorker(const Harness& harness, Channel& channel) {
  static bool has_no_work;
  // It destroys what it has constructed, but not what later workers inherit.
  on_exit(
      [](int, void*) {
        if (has_no_work) ExitWatcher({});
      },
      nullptr);
  const Setup setup = Configure(harness, channel);
  ShareSetup(setup, channel);
  has_no_work = IsSupervised(setup.mode);
  if (has_no_work) fuzzer::FinishWorker(channel, {});
  Work(harness, setup, channel);
}

// This process becomes the watcher, so that it has the last word on the exit
// code. The user's code runs in a child, which with `must_restart` is no copy.
[[noreturn]] void RunAsParent(const Harness& harness, bool must_restart) {
  absl::StatusOr<ChannelMemory> memory = ChannelMemory::Create(must_restart);
  Channel& channel = ValueOrExit(memory).channel();
  Mailbox::Of(channel).first.job = harness.job;
  fuzzer::HandleWatcherCrashes();
  SignalInbox inbox;
  const Launcher launcher(inbox, CurrentDirectory());
  absl::StatusOr<pid_t> worker =
      must_restart
          ? launcher.Restart({}, kChannelVariable, memory->descriptor())
          : launcher.Fork({}, [&] { RunFirstWorker(harness, channel); });
  SingleRun watch(ValueOrExit(worker), channel, inbox, launcher,
                  WorkerMainOf(harness), must_restart);
  watch.set_before_report(harness.before_report);
  if (const auto status = watch.Run()) ExitWatcher(*status);
  // A request that came during LLVMFuzzerInitialize is for the supervisor.
  if ((channel.attention & kStopRequested) != 0) raise(SIGUSR1);
  Supervise(watch.setup().mode, watch.supervisor(), harness.format);
}

// Forks twice, so that the target finds no child that it did not start.
void StartSidecar(const Harness& harness, Channel& channel,
                  const std::string& start_directory) {
  const pid_t worker = getpid();
  channel.watcher = 0;
  channel.watcher_is_sidecar = true;
  const pid_t middle = fork();
  if (middle != 0) {
    int status = 0;
    if (middle < 0 || (waitpid(middle, &status, 0) == middle && status != 0)) {
      if (middle > 0) errno = WEXITSTATUS(status);
      ExitWatcher(
          ExitStatus::Of(SystemError("cannot watch", ExecutablePath())));
    }
    return;
  }
  const pid_t sidecar = fork();
  if (sidecar == 0) {
    SignalInbox inbox;
    const Launcher launcher(inbox, start_directory);
    channel.watcher = getpid();
    SingleRun(worker, channel, inbox, launcher, WorkerMainOf(harness),
              /*must_restart=*/true)
        .Run();
    channel.released = true;
  }
  ExitNow(sidecar < 0 ? errno : 0);
}

// Or the next file that is opened would get the log.
void OpenStandardStreams() {
  int null = 0;
  do {
    null = open("/dev/null", O_RDWR);
  } while (null >= 0 && null <= STDERR_FILENO);
  close(null);
}

// The user's code stays in this process, with its threads and its debugger.
[[noreturn]] void RunInPlace(const Harness& harness) {
  absl::StatusOr<ChannelMemory> memory =
      ChannelMemory::Create(/*survives_exec=*/false);
  Channel& channel = ValueOrExit(memory).channel();
  const std::string start_directory = CurrentDirectory();
  Setup setup = Configure(harness, channel);
  if (IsSupervised(setup.mode)) {
    setup.options.loads_libraries = false;
    fuzzer::HandleWatcherCrashes();
    SignalInbox inbox;
    const Launcher launcher(inbox, start_directory);
    Supervisor supervisor(WorkerMainOf(harness), setup.options, inbox, launcher,
                          /*must_restart=*/true);
    Supervise(setup.mode, supervisor, harness.format);
  }
  ShareSetup(setup, channel);
  StartSidecar(harness, channel, start_directory);
  Work(harness, setup, channel);
}

// For a process that Launcher::Restart() has made a worker.
[[noreturn]] void RunRestarted(Harness& harness, int descriptor) {
  absl::StatusOr<ChannelMemory> memory = ChannelMemory::Attach(descriptor);
  Channel& channel = ValueOrExit(memory).channel();
  const Mailbox& mailbox = Mailbox::Of(channel);
  if (mailbox.role != Mailbox::Role::kFirst)
    Work(harness, Configure(harness, channel), channel);
  harness.job = mailbox.first.job;
  RunFirstWorker(harness, channel);
}

// A program with a main() of its own may have done anything by now, and is
// better not started twice. But a sidecar needs _exit() patched.
bool ShouldStayInPlace(const Harness& harness) {
  if (IsUnderDebugger(getpid())) return true;
  if (harness.is_before_main) return false;
  const absl::StatusOr<ParsedFlags> parsed =
      ParseFlags({*harness.argv, *harness.argv + *harness.argc});
  return !parsed.ok() || (parsed->options.patch_hooks != 0 && CanWriteCode());
}

// Once for all workers, and before the harness can change the flags.
void OpenHeapSeam(const Harness& harness) {
  if (!SanitizerOwnsHeap()) return;
  const absl::StatusOr<ParsedFlags> parsed =
      ParseFlags({*harness.argv, *harness.argv + *harness.argc});
  const char* why_not = parsed.ok() ? parsed->options.WhyNoFastHeap() : nullptr;
  if (why_not == nullptr && !CanFork())
    why_not = "a debugger or a thread was there before the engine";
  seam::Open(why_not);
}

[[noreturn, gnu::noinline]] void ChooseProcesses(Harness& harness) {
  EnterEngineCode();
  OpenStandardStreams();
  if (!harness.is_before_main) FindTracedPcs();
  OpenHeapSeam(harness);
  harness.job = TakeRestartValue(kJobVariable);
  const int descriptor = TakeRestartValue(kChannelVariable);
  if (descriptor >= 0) RunRestarted(harness, descriptor);
  if (CanFork() && !HasTimers()) RunAsParent(harness, harness.must_restart);
  if (ShouldStayInPlace(harness)) RunInPlace(harness);
  RunAsParent(harness, /*must_restart=*/true);
}

}  // namespace

void RunDriver(Harness harness) {
  ClearStack();
  ChooseProcesses(harness);
}

}  // namespace cerebro

void cerebro_start(int* argc, char*** argv, cerebro::TargetFunction target,
                   const cerebro::Constructor* own,
                   const cerebro::Constructor* end) {
  cerebro::EnterEngineCode();
  bool must_wait = cerebro::IsUnderDebugger(getpid()) ||
                   !cerebro::hooks::ObjectAt(reinterpret_cast<uintptr_t>(own))
                        .is_executable();
  if (!must_wait) cerebro::FindTracedPcs();
  // Counters that a later constructor announces would be new to each worker.
  must_wait |= cerebro::hooks::ModuleCount() == 0;
  cerebro::LeaveEngineCode();
  if (must_wait) return;
  // Or each worker would empty the file of the source profile anew.
  cerebro::CallIfLinked(__llvm_profile_initialize_file);
  cerebro::RunDriver({.argc = argc,
                      .argv = argv,
                      .target = target,
                      .constructors = absl::MakeSpan(own + 1, end),
                      .is_before_main = true});
}

CEREBRO_HOOK int LLVMFuzzerRunDriver(int* argc, char*** argv,
                                     cerebro::TargetFunction target) {
  cerebro::RunDriver({argc, argv, target});
}

CEREBRO_HOOK size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t limit) {
  return cerebro::MutateForHarness(data, size, limit);
}
