#include "engine/driver/worker_main.h"

#include <fcntl.h>
#include <unistd.h>

#include <utility>

#include "absl/strings/str_cat.h"
#include "engine/base/clock.h"
#include "engine/base/log.h"
#include "engine/base/status_macros.h"
#include "engine/exec/sanitizer.h"
#include "engine/exec/user_call.h"
#include "engine/flags/flags.h"
#include "engine/modes/replay.h"
#include "engine/modes/serve.h"
#include "engine/mutate/dictionary_file.h"
#include "engine/search/fuzz_loop.h"
#include "engine/watch/mailbox.h"

extern "C" __attribute__((weak)) int LLVMFuzzerInitialize(int* argc,
                                                          char*** argv);

namespace cerebro {
namespace {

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

void LogRecommendedDictionary(const Vocabulary& vocabulary) {
  constexpr size_t kMaxEntries = 200;
  std::vector<Vocabulary::Token*> tokens = vocabulary.proven();
  if (tokens.empty()) return;
  std::stable_sort(
      tokens.begin(), tokens.end(),
      [](const auto* a, const auto* b) { return a->finds > b->finds; });
  tokens.resize(std::min(tokens.size(), kMaxEntries));
  Log("###### Recommended dictionary. ######\n");
  for (const Vocabulary::Token* token : tokens) {
    Log("%s # Uses: %d\n", FormatDictionaryEntry(token->bytes), token->finds);
  }
  Log("###### End of recommended dictionary. ######\n");
}

// Returns the exit code.
absl::StatusOr<int> Fuzz(const Options& options, Executor& executor,
                         Inheritance inheritance) {
  const int64_t start_micros = NowMicros();
  const Mailbox& mailbox = Mailbox::Of(executor.channel());
  const bool is_member = mailbox.role == Mailbox::Role::kMember;
  // Neither is freed: the process exits next.
  if (inheritance.state == nullptr) {
    CEREBRO_ASSIGN_OR_RETURN(state, SearchState::Create(options, is_member));
    inheritance.state = state.release();
  }
  if (is_member && inheritance.exchange == nullptr) {
    CEREBRO_ASSIGN_OR_RETURN(
        exchange, SeedExchange::Attach(mailbox.member.exchange_descriptor));
    inheritance.exchange = new SeedExchange(std::move(exchange));
  }
  SearchState& state = *inheritance.state;
  FleetMember link(executor.channel(), inheritance.exchange);
  CEREBRO_RETURN_IF_ERROR(
      FuzzLoop(options, is_member ? mailbox.member.random_seed : options.seed,
               state, executor, link)
          .Run());

  if (link.writes_log()) {
    if ((executor.channel().attention & kStopRequested) != 0) {
      Log("==%d== INFO: libFuzzer: exiting as requested\n", getpid());
    } else if (options.verbosity != 0) {
      LogRecommendedDictionary(state.sources.vocabulary);
      LogDone(executor.runs(), NowMicros() - start_micros);
    }
    if (options.print_coverage != 0) state.LogCoverage();
  }
  // A supervisor has its own copy of what a member could not write.
  if (state.directory.RetryFailedWrites() || is_member) return 0;
  state.directory.RescueFailedWrites();
  return kExitUsageError;
}

}  // namespace

int LogMistake(const absl::Status& status) {
  Log("ERROR: %s\n", status.message());
  return kExitUsageError;
}

Setup Configure(const Harness& harness, Channel& channel) {
  Setup setup;
  setup.arguments = Initialize(harness);
  absl::StatusOr<ParsedFlags> parsed = ParseFlags(setup.arguments);
  if (!parsed.ok()) fuzzer::FinishWorker(channel, LogMistake(parsed.status()));
  Options& options = setup.options = std::move(parsed->options);
  if (Mailbox::Of(channel).role != Mailbox::Role::kFirst) return setup;

  for (const std::string& note : parsed->notes) Log("%s\n", note);
  if (options.help != 0) {
    LogText(HelpText(options.program));
    fuzzer::FinishWorker(channel, 0);
  }
  if (harness.job >= 0) options.jobs = 0;
  const absl::StatusOr<Mode> mode = ChooseMode(options);
  if (!mode.ok()) fuzzer::FinishWorker(channel, LogMistake(mode.status()));
  setup.mode = *mode;
  options.seed = ChooseSeed(options, harness.job);
  if (setup.mode != Mode::kJobs) LogStart(options.seed);
  return setup;
}

void Work(const Harness& harness, const Setup& setup, Channel& channel,
          const Inheritance& inheritance) {
  const Options& options = setup.options;
  const Mailbox::Role role = Mailbox::Of(channel).role;
  MuteTarget(options.close_fd_mask, DetachLogFromStderr());
  Executor::Options executor_options = options.executor_options();
  executor_options.handlers.skip_known_crashes = role != Mailbox::Role::kFirst;
  Executor executor(harness.target, channel, executor_options);

  absl::StatusOr<int> exit_code = 0;
  if (role == Mailbox::Role::kServer) {
    Serve(options, executor);
  } else if (setup.mode != Mode::kReplay) {
    exit_code = Fuzz(options, executor, inheritance);
  } else if (absl::Status status = Replay(options, executor); !status.ok()) {
    exit_code = status;
  }
  fuzzer::FinishWorker(
      channel, exit_code.ok() ? *exit_code : LogMistake(exit_code.status()));
}

}  // namespace cerebro
