#include "engine/baseline/builds.h"

#include <unistd.h>

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "engine/base/files.h"
#include "engine/base/log.h"
#include "engine/base/status_macros.h"
#include "engine/watch/program_file.h"

namespace cerebro {
namespace {

using Manner = RemoteTarget::Manner;

// The fleet is not seen to meanwhile.
constexpr int64_t kTimeoutSeconds = 5;
constexpr size_t kRepeats = 6;

}  // namespace

absl::Status Builds::Check(const Options& options) {
  const std::string& path = options.base_fuzzer;
  const auto refuse = [&](const char* why) {
    return absl::InvalidArgumentError(
        absl::StrCat("-base_fuzzer: '", Printable(path), "' ", why));
  };
  if (KindOfPath(path) != PathKind::kFile || access(path.c_str(), X_OK) != 0)
    return refuse("is not a program; build the fuzzer from the base first");
  if (KindOfProgram(path) !=
      (options.runs_program ? ProgramKind::kProgram : ProgramKind::kFuzzer))
    return refuse(
        "is not linked with this version of Cerebro; link both builds with the "
        "same");
  return absl::OkStatus();
}

Builds::Builds(Supervisor& supervisor)
    : supervisor_(supervisor),
      targets_{RemoteTarget(supervisor, Manner::kMute),
               RemoteTarget(supervisor, Manner::kMute)} {
  targets_[kBase].set_program(AbsolutePath(supervisor.options().base_fuzzer));
  targets_[kOwn].set_program(ExecutablePath());
  for (RemoteTarget& it : targets_)
    it.limits().timeout_seconds = kTimeoutSeconds;
}

absl::StatusOr<std::vector<std::optional<Builds::Pair>>> Builds::Run(
    absl::Span<const std::string> inputs) {
  std::vector<std::optional<Pair>> pairs(inputs.size(), Pair());
  for (const Side side : {kOwn, kBase}) {
    CEREBRO_ASSIGN_OR_RETURN(result, targets_[side].Observe(inputs));
    const size_t done = result.observations.size();
    for (size_t i = 0; i < done; ++i) {
      observes_[side] |= result.observations[i].digest != 0;
      if (pairs[i]) (*pairs[i])[side] = result.observations[i];
    }
    if (done < inputs.size()) {
      const bool has_failed = result.failure || done == 0;
      pairs.resize(done + has_failed);
      if (has_failed) pairs.back().reset();
    }
    inputs = inputs.subspan(0, done);
    if (inputs.empty()) break;
  }
  return pairs;
}

absl::StatusOr<std::optional<Builds::Pair>> Builds::RunSteadily(
    const std::string& input, int processes) {
  const std::vector<std::string> copies(kRepeats, input);
  std::optional<Pair> least;
  for (int i = 0; i < std::max(1, processes); ++i) {
    for (RemoteTarget& it : targets_) {
      if (processes > 0) it.DropWorker();
    }
    CEREBRO_ASSIGN_OR_RETURN(pairs, Run(copies));
    for (const std::optional<Pair>& pair : pairs) {
      if (!pair) return std::nullopt;
      if (!least) least = pair;
      for (const Side side : {kBase, kOwn}) {
        if ((*pair)[side].digest != (*least)[side].digest) return std::nullopt;
        (*least)[side].micros =
            std::min((*least)[side].micros, (*pair)[side].micros);
      }
    }
  }
  return least;
}

absl::StatusOr<std::string> Builds::ResultOf(const std::string& input,
                                             Side side) {
  CEREBRO_ASSIGN_OR_RETURN(result, targets_[side].Observe({input}));
  return result.observed;
}

absl::StatusOr<std::vector<Feature>> Builds::FeaturesOf(
    const std::string& input) {
  CEREBRO_ASSIGN_OR_RETURN(result, targets_[kOwn].Run(input));
  return result.features;
}

bool Builds::FailsInBase(const Variant& variant) {
  if (!variant.can_be_replayed()) return false;
  RemoteTarget base(supervisor_, Manner::kAside);
  base.set_program(AbsolutePath(supervisor_.options().base_fuzzer));
  const absl::StatusOr<RemoteTarget::Result> result =
      base.RunSequence(variant.earlier, variant.input);
  return result.ok() && result->failure &&
         result->bug.signature.kind == variant.bug.signature.kind &&
         !supervisor_.bugs().IsAnotherBug(result->bug.signature,
                                          variant.bug.signature);
}

}  // namespace cerebro
