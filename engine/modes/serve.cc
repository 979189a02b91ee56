
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstring>

#include "absl/strings/str_cat.h"
#include "engine/exec/allocation_hooks.h"
#include "engine/exec/observed.h"
#include "engine/modes/modes.h"
#include "engine/process/process_info.h"
#include "engine/run/runner.h"
#include "engine/search/mutant_source.h"
#include "sancov-hooks/library_gate.h"

namespace cerebro {
namespace {

using Command = Mailbox::Server::Command;

void PutFeatures(const CoverageMap& coverage, Mailbox& mailbox) {
  mailbox.payload_size = 0;
  coverage.ForEachHit([&mailbox](Feature feature) {
    if (mailbox.payload_size + sizeof(feature) > sizeof(mailbox.payload))
      return;
    std::memcpy(mailbox.payload + mailbox.payload_size, &feature,
                sizeof(feature));
    mailbox.payload_size += sizeof(feature);
  });
}

void RunSmallerMutants(const Options& options, const Mailbox::Server& request,
                       Executor& executor, CoverageMap& coverage,
                       Runner& runner) {
  const std::string parent(BodyOf(executor.channel().input()));
  const std::string trailer(TrailerOf(executor.channel().input()));
  Random random(request.random_seed);
  EditSources sources;
  MutantSource mutants(options, random, sources, executor, coverage, nullptr);
  mutants.BeginTurn(parent, Edit::kNoFocus, parent.size());
  for (uint64_t i = 0; i < request.mutant_count; ++i) {
    const absl::string_view mutant = mutants.Make(parent).bytes;
    // A cut would break the format that a custom mutator keeps.
    if (mutant.size() < parent.size() || mutants.allows_byte_edits()) {
      runner.RunFile(
          absl::StrCat(mutant.substr(0, parent.size() - 1), trailer));
    }
    if (executor.needs_attention() && !executor.Attend()) return;
  }
}

void RunSequence(const Options& options, Mailbox& mailbox, Executor& executor,
                 CoverageMap& coverage) {
  Mailbox::Server& server = mailbox.server;
  std::vector<std::string> inputs = mailbox.Strings();
  inputs.emplace_back(executor.channel().input());
  mailbox.payload_size = 0;
  Runner runner(options, executor, coverage,
                /*is_fuzzing=*/server.patches_code);
  if (server.profiles_allocations) fuzzer::StartAllocationProfile();
  const uint64_t peak_before = OwnPeakRssBytes();
  for (server.position = 0; server.position < inputs.size();
       ++server.position) {
    runner.RunFile(inputs[server.position]);
    if (executor.channel().has_raced) return;
    if (executor.needs_attention()) executor.Attend();
  }
  server.position = inputs.size() - 1;
  fuzzer::AwaitChildren();
  server.grown_bytes = OwnPeakRssBytes() - peak_before;
}

// Stops early after a while, so that the supervisor can see to its fleet.
void Observe(Mailbox& mailbox, Runner& runner) {
  constexpr int64_t kMostMicros = 50 * kMicrosPerMilli;
  Mailbox::Server& server = mailbox.server;
  const std::vector<std::string> inputs = mailbox.Strings();
  const int64_t end = NowMicros() + kMostMicros;
  server.position = 0;
  for (int64_t now = 0; server.position < inputs.size() && now < end;
       ++server.position) {
    observed::Begin();
    const int64_t start = NowMicros();
    runner.RunFile(inputs[server.position]);
    now = NowMicros();
    const std::optional<absl::string_view> result = observed::Bytes();
    server.observations[server.position] = {result ? ContentHash(*result) : 0,
                                            now - start};
  }
  mailbox.payload_size = observed::Bytes().value_or("").copy(
      mailbox.payload, sizeof(mailbox.payload));
}

}  // namespace

ExitStatus Serve(const Options& options, Executor& executor) {
  Channel& channel = executor.channel();
  Mailbox& mailbox = Mailbox::Of(channel);
  Mailbox::Server& server = mailbox.server;
  CoverageMap coverage(options.coverage_options());
  Runner runner(options, executor, coverage, /*is_fuzzing=*/false);
  for (;;) {
    hooks::library_gate.Open();
    while (server.requests == server.replies) {
      syscall(SYS_futex, &server.requests, FUTEX_WAIT, server.replies.load(),
              nullptr, nullptr, 0);
    }
    hooks::library_gate.Close();
    if (server.command == Command::kExit) return ExitStatus();
    if (server.command == Command::kRun) {
      server.accepted = runner.RunFile(channel.input()).accepted;
      PutFeatures(coverage, mailbox);
    } else if (server.command == Command::kObserve) {
      Observe(mailbox, runner);
    } else if (server.command == Command::kRunSequence) {
      RunSequence(options, mailbox, executor, coverage);
    } else {
      RunSmallerMutants(options, server, executor, coverage, runner);
    }
    executor.Attend();
    if (channel.has_raced) return ExitStatus();  // Which TSan makes a failure.
    ++server.replies;
    channel.WakeWatcher();
  }
}

}  // namespace cerebro
