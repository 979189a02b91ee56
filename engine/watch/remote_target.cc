#include "engine/watch/remote_target.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "engine/base/log.h"
#include "engine/base/status_macros.h"

namespace cerebro {

absl::StatusOr<RemoteTarget::Result> RemoteTarget::Run(
    absl::string_view input) {
  return Call(Command::kRun, input);
}

absl::StatusOr<RemoteTarget::Result> RemoteTarget::RunSmallerMutants(
    absl::string_view input, uint64_t count, uint64_t random_seed) {
  mutant_count_ = count;
  random_seed_ = random_seed;
  return Call(Command::kRunSmallerMutants, input);
}

absl::StatusOr<ExitStatus> RemoteTarget::Finish() {
  if (worker_ == nullptr) return ExitStatus();
  CEREBRO_ASSIGN_OR_RETURN(outcome, Exchange(Command::kExit, ""));
  worker_.reset();
  if (shows_output_) LogOutcome(*outcome, limits_);
  return ExitStatus::Of(*outcome, supervisor_.options().exit_codes());
}

absl::StatusOr<RemoteTarget::Result> RemoteTarget::Call(
    Command command, absl::string_view input) {
  CEREBRO_ASSIGN_OR_RETURN(outcome, Exchange(command, input));
  for (Suspect suspect; outcome && WasKilled(*outcome) &&
                        suspect.Spare(*outcome, std::string(input));) {
    Log("WARNING: worker %d was killed; running the input again\n",
        outcome->pid);
    worker_.reset();
    CEREBRO_ASSIGN_OR_RETURN(second, Exchange(command, input));
    outcome = std::move(second);
  }

  Result result;
  if (!outcome) {
    const Mailbox& mailbox = worker_->mailbox();
    result.accepted = mailbox.server.accepted;
    result.features.resize(mailbox.payload_size / sizeof(Feature));
    std::copy_n(reinterpret_cast<const Feature*>(mailbox.payload),
                result.features.size(), result.features.begin());
    return result;
  }
  const std::string output = worker_->recent_output();
  worker_.reset();
  if (!outcome->is_finding()) {
    if (!shows_output_) LogText(output);
    LogOutcome(*outcome, limits_);
    return WorkerFailure(*outcome);
  }
  const FindingLedger::Finding& finding = ledger_.Record(*outcome, output);
  result.bug = &finding - ledger_.findings().data();
  result.failure = std::move(outcome);
  return result;
}

// Returns the worker's outcome if it ends before it replies.
absl::StatusOr<std::optional<Outcome>> RemoteTarget::Exchange(
    Command command, absl::string_view input) {
  if (worker_ == nullptr) {
    CEREBRO_ASSIGN_OR_RETURN(
        worker, supervisor_.StartWorker([this](Channel& channel) {
          Mailbox::Of(channel).role = Mailbox::Role::kServer;
          ledger_.ShareKnownCrashes(channel);
        }));
    worker_ = std::move(worker);
  }
  Channel& channel = worker_->channel();
  Mailbox::Server& server = worker_->mailbox().server;
  channel.input_size =
      input.copy(channel.input_bytes(), channel.input_capacity);
  server.command = command;
  server.mutant_count = mutant_count_;
  server.random_seed = random_seed_;
  worker_->watch().SetLimits(limits_);
  worker_->ForgetOutput();
  ++server.requests;
  syscall(SYS_futex, &server.requests, FUTEX_WAKE, 1, nullptr, nullptr, 0);
  for (;;) {
    supervisor_.Wait();
    const bool has_replied = server.replies == server.requests;
    std::optional<Outcome> outcome = worker_->watch().Poll();
    const std::string output = worker_->ReadOutput();
    if (shows_output_) LogText(output);
    if (outcome && WasKilled(*outcome)) supervisor_.Wait(0);
    if (supervisor_.is_interrupted()) return absl::CancelledError();
    if (outcome || (has_replied && channel.verdict == Ending::kNone))
      return outcome;
  }
}

}  // namespace cerebro
