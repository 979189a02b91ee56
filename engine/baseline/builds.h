#ifndef CEREBRO_ENGINE_BASELINE_BUILDS_H_
#define CEREBRO_ENGINE_BASELINE_BUILDS_H_

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/report/variant.h"
#include "engine/watch/remote_target.h"

namespace cerebro {

// This build and -base_fuzzer, each in a worker that is started afresh, so that
// they differ only by the change. An interruption is a cancelled status.
class Builds {
 public:
  enum Side : uint8_t { kBase, kOwn };
  // By side.
  using Pair = std::array<Mailbox::Observation, 2>;

  // Refuses a -base_fuzzer that cannot serve.
  static absl::Status Check(const Options& options);

  explicit Builds(Supervisor& supervisor);

  // Runs some of the first inputs, and at least one, in both. One that fails in
  // either gives nothing.
  absl::StatusOr<std::vector<std::optional<Pair>>> Run(
      absl::Span<const std::string> inputs);

  // Runs it several times in each of so many new processes, or with 0 in those
  // at hand. Gives the least times; nothing if a result varies within a build.
  absl::StatusOr<std::optional<Pair>> RunSteadily(const std::string& input,
                                                  int processes);

  absl::StatusOr<std::string> ResultOf(const std::string& input, Side side);
  // Of this build; rising.
  absl::StatusOr<std::vector<Feature>> FeaturesOf(const std::string& input);

  // Whether the base has that bug too, on that input.
  bool FailsInBase(const Variant& variant);

  // Whether its harness has been seen to call CerebroObserve().
  bool observes(Side side) const { return observes_[side]; }

 private:
  Supervisor& supervisor_;
  std::array<RemoteTarget, 2> targets_;
  std::array<bool, 2> observes_ = {};
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_BASELINE_BUILDS_H_
