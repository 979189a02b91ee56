#ifndef CEREBRO_ENGINE_WATCH_REMOTE_TARGET_H_
#define CEREBRO_ENGINE_WATCH_REMOTE_TARGET_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "engine/feedback/feature.h"
#include "engine/watch/supervisor.h"

namespace cerebro {

// Runs inputs in a worker, and replaces the worker when one fails. An
// interruption is a cancelled status.
class RemoteTarget {
 public:
  struct Result {
    std::optional<Outcome> failure;  // Its `input` is set.
    Bug bug;
    std::string output;  // The end of what the failed worker wrote for it.
    std::vector<std::string> history;  // What the failed worker had run before.
    bool accepted = false;
    std::vector<Feature> features;
    // Of a sequence, as in Mailbox::Server.
    size_t position = 0;
    uint64_t grown_bytes = 0;
    // Of a batch: for the inputs before `position`, and the last one's result.
    std::vector<Mailbox::Observation> observations;
    std::string observed;
  };
  enum class Manner : uint8_t {
    kShown,  // What the worker writes goes to the log.
    kQuiet,
    kAside,  // See Supervisor::StartWorker().
    kMute,   // Also, crashes are not reported, and so not told apart.
  };

  RemoteTarget(Supervisor& supervisor, Manner manner)
      : supervisor_(supervisor),
        manner_(manner),
        limits_(supervisor.options().limits()) {}

  absl::StatusOr<Result> Run(absl::string_view input);

  // Runs up to `count` mutants, each shorter than `input`, until one fails.
  absl::StatusOr<Result> RunSmallerMutants(absl::string_view input,
                                           uint64_t count,
                                           uint64_t random_seed);

  // Runs `earlier` and then `input`, until one fails, in a worker that runs
  // nothing else.
  absl::StatusOr<Result> RunSequence(absl::Span<const std::string> earlier,
                                     absl::string_view input,
                                     bool patches_code = false);

  // Runs some of the first Mailbox::kMaxBatch inputs: at least one, and up to
  // one that fails.
  absl::StatusOr<Result> Observe(absl::Span<const std::string> inputs);

  // Lets the worker exit normally, so that it writes its coverage profile.
  // Returns its exit status; the next run starts another.
  absl::StatusOr<ExitStatus> Finish();

  // The next run gets a new worker.
  void DropWorker() { worker_.reset(); }

  // Workers are then started afresh from that file, which must have
  // kEngineMark.
  void set_program(std::string path) { program_ = std::move(path); }
  void set_manner(Manner manner) { manner_ = manner; }
  // Has a sequence that passes -rss_limit_mb say where the memory was taken.
  void set_profiles_allocations(bool does) { profiles_allocations_ = does; }
  // From then on, a run ends with an error.
  void set_deadline(int64_t micros) { deadline_micros_ = micros; }
  Limits& limits() { return limits_; }

 private:
  using Command = Mailbox::Server::Command;
  struct Request {
    Command command;
    absl::string_view input;
    uint64_t mutant_count = 0;
    uint64_t random_seed = 0;
    absl::Span<const std::string> earlier = {};
    bool patches_code = false;
  };

  absl::StatusOr<Result> Call(const Request& request);
  absl::StatusOr<std::optional<Outcome>> Exchange(const Request& request);

  Supervisor& supervisor_;
  Manner manner_;
  Limits limits_;
  std::string program_;
  bool profiles_allocations_ = false;
  int64_t deadline_micros_ = INT64_MAX;
  std::unique_ptr<SupervisedWorker> worker_;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_WATCH_REMOTE_TARGET_H_
