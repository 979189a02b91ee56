#include "engine/driver/worker_main.h"

#include <fcntl.h>
#include <unistd.h>

#include <utility>

#include "absl/types/span.h"
#include "analyzer/binary/machine_code.h"
#include "engine/base/clock.h"
#include "engine/base/log.h"
#include "engine/base/sanitizer.h"
#include "engine/base/status_macros.h"
#include "engine/exec/allocation_hooks.h"
#include "engine/flags/flags.h"
#include "engine/fleet/fleet.h"
#include "engine/modes/modes.h"
#include "engine/process/launcher.h"
#include "engine/process/process_info.h"
#include "engine/report/progress_log.h"
#include "engine/run/fast_paths.h"
#include "engine/search/search_log.h"
#include "engine/search/seed_loader.h"
#include "engine/watch/fuzzed_program.h"

extern "C" __attribute__((weak)) int LLVMFuzzerInitialize(int* argc,
                                                          char*** argv);

namespace cerebro {
namespace {

void HideSupervisorFlags(const Harness& harness) {
  auto& kept = *new std::vector<char*>();  // The harness may hold on to it.
  bool is_for_target = false;
  for (char* argument : absl::MakeSpan(*harness.argv, *harness.argc)) {
    is_for_target |= absl::string_view(argument) == "-ignore_remaining_args=1";
    if (is_for_target || !IsForSupervisor(argument)) kept.push_back(argument);
  }
  *harness.argc = static_cast<int>(kept.size());
  kept.push_back(nullptr);
  *harness.argv = kept.data();
  CallIfLinked(__msan_unpoison, kept.data(), kept.size() * sizeof(char*));
}

void WarnOfIdleLimits(const Setup& setup) {
  const Limits limits = setup.options.limits();
  if (limits.malloc_mb > 0 && !fuzzer::CanLimitAllocations()) {
    Log("WARNING: -malloc_limit_mb cannot be enforced, as the program has a "
        "malloc of its own or is linked statically\n");
  }
  if (static_cast<size_t>(setup.options.max_len) >
      ChannelMemory::InputCapacity()) {
    Log("WARNING: inputs have at most %d bytes, not -max_len; raise ulimit "
        "-v\n",
        ChannelMemory::InputCapacity());
  }
  if (setup.options.has_aim() && setup.mode != Mode::kFleet) {
    Log("INFO: -diff and -focus do not apply in this mode, which does not "
        "fuzz\n");
  }
  if (!setup.options.detectors.empty() && setup.mode != Mode::kFleet) {
    Log("INFO: -detect applies only to fuzzing, so pass a folder to check its "
        "files. The file of a finding needs no flag.\n");
  }
  if (!setup.options.base_fuzzer.empty() && setup.mode != Mode::kFleet) {
    Log("INFO: -base_fuzzer applies only to fuzzing. To compare some files, "
        "pass their folder with -runs=0.\n");
  }
  if (!setup.options.seeds_from.empty() && setup.mode != Mode::kFleet) {
    Log("INFO: -seeds_from applies only to fuzzing. To fill a folder and stop, "
        "pass it with -runs=0.\n");
  }
  if (setup.options.max_total_time > 0 &&
      (setup.mode == Mode::kMerge || setup.mode == Mode::kRegress ||
       setup.mode == Mode::kCleanse)) {
    Log("INFO: -max_total_time does not apply in this mode, which does all of "
        "its work\n");
  }
}

// Go's finds the environment behind the arguments, so those are the originals.
void RunConstructors(const Harness& harness) {
  for (const Constructor construct : harness.constructors) {
    LeaveEngineCode();
    CallIfLinked(__msan_unpoison_param, 3);
    construct(*harness.argc, *harness.argv, environ);
    EnterEngineCode();
  }
}

std::vector<std::string> Initialize(const Harness& harness) {
  if (LLVMFuzzerInitialize != nullptr) {
    LeaveEngineCode();
    CallIfLinked(__msan_unpoison_param, 2);
    CallIfLinked(__msan_unpoison, harness.argc, sizeof(*harness.argc));
    CallIfLinked(__msan_unpoison, harness.argv, sizeof(*harness.argv));
    fuzzer::CallUserCode(reinterpret_cast<uintptr_t>(harness.argc),
                         reinterpret_cast<uintptr_t>(harness.argv),
                         reinterpret_cast<uintptr_t>(LLVMFuzzerInitialize));
    EnterEngineCode();
  }
  return {*harness.argv, *harness.argv + *harness.argc};
}

uint32_t ChooseSeed(const Options& options, int job) {
  if (options.seed != 0) return options.seed + std::max(0, job);
  return static_cast<uint32_t>(
             Mix(NowMicros(), 0x9E3779B97F4A7C15 + getpid())) |
         1;
}

void MuteTarget(int64_t mask, int log_descriptor) {
  if (mask == 0) return;
  const int null = open("/dev/null", O_WRONLY | O_CLOEXEC);
  if ((mask & 1) != 0) dup2(null, STDOUT_FILENO);
  if ((mask & 2) != 0) {
    CallIfLinked(
        __sanitizer_set_report_fd,
        reinterpret_cast<void*>(static_cast<intptr_t>(log_descriptor)));
    dup2(null, STDERR_FILENO);
  }
  close(null);
}

absl::StatusOr<ExitStatus> FuzzAlone(const Options& options, Executor& executor,
                                     const InputFormat* format) {
  CEREBRO_ASSIGN_OR_RETURN(owner, StartState(options, {}, /*quiet=*/false));
  SearchState& state = *owner.release();  // The process exits next.
  // A sidecar could not tell by the exit code that a write has failed.
  if (!executor.channel().watcher_is_sidecar)
    state.directory.UseJournal(executor.channel().journal);
  Peers none({static_cast<uint64_t>(options.seed), options.runs});
  const fuzzer::LastWords last_words([&] {
    if (options.print_coverage != 0) SearchLog(state).Coverage();
  });
  CEREBRO_RETURN_IF_ERROR(
      Fuzz(options, state, executor, none, format).status());
  return state.directory.writer().Finish() ? ExitStatus()
                                           : ExitStatus::Unfinished();
}

}  // namespace

Setup Configure(const Harness& harness, Channel& channel) {
  Setup setup;
  const Mailbox& mailbox = Mailbox::Of(channel);
  const size_t modules = hooks::ModuleCount();
  RunConstructors(harness);
  if (mailbox.role != Mailbox::Role::kFirst) HideSupervisorFlags(harness);
  setup.arguments = Initialize(harness);
  absl::StatusOr<ParsedFlags> parsed = ParseFlags(setup.arguments);
  if (!parsed.ok())
    fuzzer::FinishWorker(channel, ExitStatus::Of(parsed.status()));
  Options& options = setup.options = std::move(parsed->options);
  options.loads_libraries = hooks::ModuleCount() > modules;
  if (mailbox.leaves_code_alone) options.patch_hooks = 0;
  if (mailbox.role != Mailbox::Role::kFirst) return setup;

  for (const std::string& note : parsed->notes) Log("%s\n", note);
  if (options.help != 0) {
    LogText(HelpText(options.program));
    fuzzer::FinishWorker(channel, {});
  }
  if (harness.job >= 0) options.jobs = 0;
  const absl::StatusOr<Mode> mode = ChooseMode(options);
  if (!mode.ok()) fuzzer::FinishWorker(channel, ExitStatus::Of(mode.status()));
  setup.mode = *mode;
  options.seed = ChooseSeed(options, harness.job);
  if (setup.mode == Mode::kJobs) return setup;
  LogStart(options.seed);
  if (setup.mode == Mode::kFuzz || setup.mode == Mode::kFleet)
    LogMissingFastPaths(options);
  WarnOfIdleLimits(setup);
  return setup;
}

// Its frame lasts, and has gaps.
[[noreturn, gnu::noinline]] static void WorkOnClearStack(const Harness& harness,
                                                         const Setup& setup,
                                                         Channel& channel) {
  const Options& options = setup.options;
  const Mailbox::Role role = Mailbox::Of(channel).role;
  const int log = DetachLogFromStderr();
  MuteTarget(options.close_fd_mask, log);
  if (harness.prepare != nullptr) harness.prepare();
  Executor::Options executor_options = options.executor_options();
  executor_options.handlers.skip_known_crashes = role != Mailbox::Role::kFirst;
  executor_options.harness_file = harness.source_file;
  Executor executor(harness.target, channel, executor_options);
  if (fuzzed_program != nullptr) {
    const absl::Status status = fuzzed_program->Begin(options, executor, log);
    if (!status.ok()) fuzzer::FinishWorker(channel, ExitStatus::Of(status));
  }
  ClearStack();

  fuzzer::FinishWorker(
      channel,
      ExitStatus::Of(role == Mailbox::Role::kServer ? Serve(options, executor)
                     : role == Mailbox::Role::kMember
                         ? RunMember(options, executor, harness.format)
                     : setup.mode == Mode::kReplay
                         ? Replay(options, executor)
                         : FuzzAlone(options, executor, harness.format)));
}

void Work(const Harness& harness, const Setup& setup, Channel& channel) {
  ClearStack();
  WorkOnClearStack(harness, setup, channel);
}

}  // namespace cerebro
