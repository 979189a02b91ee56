#ifndef CEREBRO_ENGINE_WATCH_REMOTE_TARGET_H_
#define CEREBRO_ENGINE_WATCH_REMOTE_TARGET_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "engine/feedback/feature.h"
#include "engine/report/finding_ledger.h"
#include "engine/watch/supervisor.h"

namespace cerebro {

// Runs inputs in a worker, and replaces the worker when one fails. An
// interruption is a cancelled status.
class RemoteTarget {
 public:
  struct Result {
    std::optional<Outcome> failure;  // Its `input` is set.
    size_t bug = 0;                  // The failure's index in the ledger.
    bool accepted = false;
    std::vector<Feature> features;
  };

  // With `shows_output`, what the worker writes goes to the log.
  RemoteTarget(Supervisor& supervisor, bool shows_output)
      : supervisor_(supervisor),
        shows_output_(shows_output),
        limits_(supervisor.options().limits()) {}

  absl::StatusOr<Result> Run(absl::string_view input);

  // Runs up to `count` mutants, each shorter than `input`, until one fails.
  absl::StatusOr<Result> RunSmallerMutants(absl::string_view input,
                                           uint64_t count,
                                           uint64_t random_seed);

  // Lets the worker exit normally, so that it writes its coverage profile.
  // Returns its exit status; the next run starts another.
  absl::StatusOr<ExitStatus> Finish();

  void set_shows_output(bool shows) { shows_output_ = shows; }
  Limits& limits() { return limits_; }
  const FindingLedger::Finding& finding(const Result& result) const {
    return ledger_.findings()[result.bug];
  }

 private:
  using Command = Mailbox::Server::Command;

  absl::StatusOr<Result> Call(Command command, absl::string_view input);
  absl::StatusOr<std::optional<Outcome>> Exchange(Command command,
                                                  absl::string_view input);

  Supervisor& supervisor_;
  bool shows_output_;
  Limits limits_;
  FindingLedger ledger_;
  std::unique_ptr<SupervisedWorker> worker_;
  uint64_t mutant_count_ = 0;
  uint64_t random_seed_ = 0;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_WATCH_REMOTE_TARGET_H_
