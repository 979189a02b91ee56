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
  return Call({Command::kRun, input});
}

absl::StatusOr<RemoteTarget::Result> RemoteTarget::RunSmallerMutants(
    absl::string_view input, uint64_t count, uint64_t random_seed) {
  return Call({Command::kRunSmallerMutants, input, count, random_seed});
}

absl::StatusOr<RemoteTarget::Result> RemoteTarget::RunSequence(
    absl::Span<const std::string> earlier, absl::string_view input,
    bool patches_code) {
  worker_.reset();
  absl::StatusOr<Result> result =
      Call({Command::kRunSequence, input, 0, 0, earlier, patches_code});
  worker_.reset();
  return result;
}

absl::StatusOr<RemoteTarget::Result> RemoteTarget::Observe(
    absl::Span<const std::string> inputs) {
  return Call(
      {Command::kObserve, "", 0, 0, inputs.subspan(0, Mailbox::kMaxBatch)});
}

absl::StatusOr<ExitStatus> RemoteTarget::Finish() {
  if (worker_ == nullptr) return ExitStatus();
  CEREBRO_ASSIGN_OR_RETURN(outcome, Exchange({Command::kExit, ""}));
  worker_.reset();
  if (manner_ == Manner::kShown) LogOutcome(*outcome, limits_);
  return ExitStatus::Of(*outcome, supervisor_.options().exit_codes());
}

absl::StatusOr<RemoteTarget::Result> RemoteTarget::Call(
    const Request& request) {
  CEREBRO_ASSIGN_OR_RETURN(outcome, Exchange(request));
  for (Suspect suspect; outcome && WasKilled(*outcome) &&
                        suspect.Spare(*outcome, std::string(request.input));) {
    if (manner_ < Manner::kAside) {
      Log("WARNING: worker %d was killed; running the input again\n",
          outcome->pid);
    }
    worker_.reset();
    CEREBRO_ASSIGN_OR_RETURN(second, Exchange(request));
    outcome = std::move(second);
  }

  Result result;
  const Mailbox& mailbox = worker_->mailbox();
  result.position = mailbox.server.position;
  if (request.command == Command::kObserve) {
    result.observations.assign(
        mailbox.server.observations,
        mailbox.server.observations +
            std::min(result.position, request.earlier.size()));
    if (!outcome) {
      result.observed.assign(mailbox.payload, mailbox.payload_size);
      return result;
    }
  }
  if (!outcome) {
    result.grown_bytes = mailbox.server.grown_bytes;
    result.accepted = mailbox.server.accepted;
    result.features.resize(mailbox.payload_size / sizeof(Feature));
    std::copy_n(reinterpret_cast<const Feature*>(mailbox.payload),
                result.features.size(), result.features.begin());
    return result;
  }
  const std::unique_ptr<SupervisedWorker> worker = std::move(worker_);
  if (outcome->ending == Ending::kGaveUp) return result;
  if (manner_ == Manner::kShown) LogText(outcome->testimony);
  if (!outcome->is_finding()) {
    if (manner_ == Manner::kQuiet) LogText(worker->recent_output());
    if (manner_ < Manner::kAside) LogOutcome(*outcome, limits_);
    return WorkerFailure(*outcome);
  }
  // What is known of this program's crashes does not hold for another.
  result.bug = program_.empty()
                   ? supervisor_.Identify(*outcome, *worker)
                   : BugIdentifier(supervisor_.options().skip_frames)
                         .Identify(*outcome, worker->recent_output());
  result.output = worker->recent_output();
  if (manner_ == Manner::kShown)
    result.history = worker->channel().inputs.History();
  result.failure = std::move(outcome);
  return result;
}

// Returns the worker's outcome if it ends before it replies.
absl::StatusOr<std::optional<Outcome>> RemoteTarget::Exchange(
    const Request& request) {
  if (worker_ == nullptr) {
    CEREBRO_ASSIGN_OR_RETURN(
        worker, supervisor_.StartWorker(
                    [this](Channel& channel) {
                      Mailbox::Of(channel).role = Mailbox::Role::kServer;
                      channel.knows_all_crashes = manner_ == Manner::kMute;
                      if (!program_.empty()) channel.known_crash_count = 0;
                    },
                    /*is_aside=*/manner_ >= Manner::kAside, program_));
    worker_ = std::move(worker);
  }
  Channel& channel = worker_->channel();
  Mailbox::Server& server = worker_->mailbox().server;
  if (request.input.size() > channel.inputs.capacity()) {
    return absl::OutOfRangeError(
        "an input is too large for the address space; raise ulimit -v");
  }
  channel.inputs.Put(request.input);
  worker_->mailbox().PutStrings(request.earlier);
  server.command = request.command;
  server.mutant_count = request.mutant_count;
  server.random_seed = request.random_seed;
  server.patches_code = request.patches_code;
  server.profiles_allocations = profiles_allocations_;
  worker_->watch().SetLimits(limits_);
  worker_->ForgetOutput();
  ++server.requests;
  syscall(SYS_futex, &server.requests, FUTEX_WAKE, 1, nullptr, nullptr, 0);
  for (;;) {
    supervisor_.Wait();
    const bool has_replied = server.replies == server.requests;
    std::optional<Outcome> outcome = worker_->watch().Poll();
    const std::string output = worker_->ReadOutput();
    if (manner_ == Manner::kShown) LogText(output);
    if (outcome && WasKilled(*outcome)) supervisor_.Wait(0);
    if (supervisor_.is_interrupted()) return absl::CancelledError();
    if (outcome || (has_replied && channel.verdict == Ending::kNone))
      return outcome;
    if (NowMicros() > deadline_micros_) return absl::DeadlineExceededError("");
  }
}

}  // namespace cerebro
