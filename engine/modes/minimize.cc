// -minimize_crash and -cleanse_crash. Both keep a change only if the input
// still shows the same bug.

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "engine/base/log.h"
#include "engine/base/status_macros.h"
#include "engine/corpus/input_files.h"
#include "engine/modes/modes.h"
#include "engine/search/mutant_source.h"
#include "engine/watch/reproducer.h"

namespace cerebro {
namespace {

constexpr int64_t kDefaultRoundSeconds = 600;
// With neither -runs nor -max_total_time, a round also ends after these.
constexpr uint64_t kDefaultRoundRuns = 100000;
constexpr uint64_t kMutantsPerRequest = 100;
// An input may fail only now and then. It gets so many runs, or so long, to
// fail once and then some more times; each candidate gets a multiple of their
// mean.
constexpr uint64_t kMaxTries = 1000;
constexpr int64_t kTriesMicros = 5 * kMicrosPerSecond;
constexpr uint64_t kMeasuredFailures = 6;
constexpr uint64_t kTriesFactor = 5;

// An input that fails, and the search for a simpler one.
class FailingInput {
 public:
  FailingInput(Supervisor& supervisor, absl::string_view label)
      : supervisor_(supervisor),
        label_(label),
        target_(supervisor, RemoteTarget::Manner::kShown) {}

  // Fails unless the file on the command line does.
  absl::Status Confirm() {
    const std::string& path = supervisor_.options().paths[0];
    CEREBRO_ASSIGN_OR_RETURN(input,
                             ReadInput(path, supervisor_.options().max_len));
    WarnOfCutFiles({{path, FileSize(path)}}, supervisor_.options().max_len);
    input_ = std::string(BodyOf(input));
    trailer_ = std::string(TrailerOf(input));
    const int64_t start = NowMicros();
    CEREBRO_ASSIGN_OR_RETURN(result, RunUntilFailure(start + kTriesMicros));
    if (!result.failure) {
      return absl::InvalidArgumentError(absl::StrCat(
          "the input ", Printable(path),
          " did not crash; pass the flags that it was found with"));
    }
    LogOutcome(*result.failure, target_.limits());
    Log("%s: '%s' (%d bytes) caused a crash: %s\n", label_, Printable(path),
        input_.size(), Printable(result.bug.signature.Title()));
    target_.set_manner(RemoteTarget::Manner::kQuiet);
    reproducer_.emplace(target_, result.bug, NowMicros() - start);
    bugs_ = {result.bug.signature};
    if (!is_pattern()) return MeasureChance();
    Log("%s: its size is what makes it slow, and all that its pattern does not "
        "need has been cut already\n",
        label_);
    return absl::OkStatus();
  }

  // These return whether input() has changed.
  absl::StatusOr<bool> Try(absl::string_view candidate) {
    CEREBRO_ASSIGN_OR_RETURN(
        result, reproducer_->Run(absl::StrCat(candidate, trailer_)));
    return Judge(result);
  }
  absl::StatusOr<bool> TryMutants(uint64_t count, uint64_t random_seed) {
    CEREBRO_ASSIGN_OR_RETURN(
        result,
        target_.RunSmallerMutants(input_ + trailer_, count, random_seed));
    return Judge(result);
  }

  // Without its trailer.
  const std::string& input() const { return input_; }
  // Its size is the finding, and the search has cut all but what repeats.
  bool is_pattern() const { return HasTrailer(trailer_, Trailer::kGrowth); }

  absl::StatusOr<std::string> Save() const {
    const ArtifactWriter& artifacts = supervisor_.artifacts();
    const ArtifactWriter::Saved saved =
        artifacts.Save("minimized-from", input_ + trailer_);
    if (!saved.problem.ok()) {
      artifacts.Announce(saved, input_ + trailer_);
      return saved.problem;
    }
    return artifacts.Shown(saved);
  }

 private:
  absl::StatusOr<RemoteTarget::Result> RunUntilFailure(int64_t deadline) {
    for (const uint64_t last = runs_ + kMaxTries;;) {
      absl::StatusOr<RemoteTarget::Result> run = target_.Run(input_ + trailer_);
      ++runs_;
      if (!run.ok() || run->failure || runs_ == last || NowMicros() > deadline)
        return run;
    }
  }

  absl::Status MeasureChance() {
    const int64_t deadline = NowMicros() + kTriesMicros;
    uint64_t failures = 1;
    for (uint64_t i = 1; i < kMeasuredFailures && NowMicros() < deadline &&
                         (runs_ > 1 || bugs_[0].kind != "timeout");
         ++i) {
      CEREBRO_ASSIGN_OR_RETURN(run, RunUntilFailure(deadline));
      failures += run.failure.has_value();
    }
    if (failures == runs_) return absl::OkStatus();
    Log("%s: it has failed in %d of %d runs\n", label_, failures, runs_);
    reproducer_->set_tries(
        std::min(kMaxTries, kTriesFactor * runs_ / failures));
    return absl::OkStatus();
  }

  absl::StatusOr<bool> Judge(const RemoteTarget::Result& result) {
    CEREBRO_ASSIGN_OR_RETURN(is_same, reproducer_->Shows(result));
    if (is_same) {
      input_ = std::string(BodyOf(*result.failure->input));
      trailer_ = std::string(TrailerOf(*result.failure->input));
    }
    if (result.failure && result.failure->ending != Ending::kTimeout &&
        AddIfNew(bugs_, result.bug.signature)) {
      const ArtifactWriter& artifacts = supervisor_.artifacts();
      Log("%s: passing over a different bug, %s; its input is %s\n", label_,
          Printable(result.bug.signature.Title()),
          artifacts.Shown(artifacts.Save("other-bug", *result.failure->input,
                                         /*may_use_exact_path=*/false)));
    }
    return is_same;
  }

  Supervisor& supervisor_;
  const absl::string_view label_;
  RemoteTarget target_;
  std::optional<Reproducer> reproducer_;
  std::vector<BugSignature> bugs_;
  std::string input_;
  std::string trailer_;
  uint64_t runs_ = 0;  // Of the file.
};

// A round is the search from one smaller input to the next.
class Minimizer {
 public:
  Minimizer(Supervisor& supervisor, FailingInput& failing)
      : supervisor_(supervisor),
        options_(supervisor.options()),
        failing_(failing) {
    BeginRound();
  }

  absl::Status Run() {
    for (Random random(options_.seed); RunsLeft() > 0;) {
      // Cutting bytes would break the format that a custom mutator keeps.
      if (!HasCustomMutator()) CEREBRO_RETURN_IF_ERROR(CutBlocks());
      bool is_smaller = false;
      while (!is_smaller && RunsLeft() > 0) {
        const uint64_t count = std::min(kMutantsPerRequest, RunsLeft());
        CEREBRO_ASSIGN_OR_RETURN(
            changed, Count(failing_.TryMutants(count, random.Next()), count));
        is_smaller = changed;
      }
    }
    return absl::OkStatus();
  }

 private:
  void BeginRound() {
    round_start_ = NowMicros();
    round_runs_ = 0;
  }

  uint64_t RunsLeft() const {
    const bool has_time = options_.max_total_time > 0;
    const uint64_t most = options_.runs > 0 ? options_.runs
                          : has_time        ? UINT64_MAX
                                            : kDefaultRoundRuns;
    const int64_t seconds =
        has_time ? options_.max_total_time : kDefaultRoundSeconds;
    const bool is_over =
        failing_.input().empty() || failing_.is_pattern() ||
        supervisor_.is_stop_requested() ||
        NowMicros() - round_start_ >= seconds * kMicrosPerSecond;
    return is_over ? 0 : most - std::min(most, round_runs_);
  }

  absl::StatusOr<bool> Count(absl::StatusOr<bool> is_smaller, uint64_t runs) {
    round_runs_ += runs;
    if (!is_smaller.ok() || !*is_smaller) return is_smaller;
    Log("CRASH_MIN: %d bytes\n", failing_.input().size());
    if (!options_.exact_artifact_path.empty()) {
      CEREBRO_RETURN_IF_ERROR(failing_.Save().status());
    }
    BeginRound();
    return true;
  }

  // Tries to delete blocks of half the input, then of a quarter, and so on. It
  // leaves half of a round's runs to the mutants.
  absl::Status CutBlocks() {
    const std::string& input = failing_.input();
    for (size_t length = input.size(); length > 0; length /= 2) {
      for (size_t end = input.size(); end > 0 && RunsLeft() > round_runs_;) {
        const size_t begin = end - std::min(end, length);
        CEREBRO_RETURN_IF_ERROR(
            Count(failing_.Try(input.substr(0, begin) + input.substr(end)), 1)
                .status());
        end = begin;
      }
    }
    return absl::OkStatus();
  }

  Supervisor& supervisor_;
  const Options& options_;
  FailingInput& failing_;
  int64_t round_start_ = 0;
  uint64_t round_runs_ = 0;
};

// Tries to make each byte a space or 0xFF. Returns whether any has changed.
absl::StatusOr<bool> BlankBytes(FailingInput& failing,
                                const Supervisor& supervisor) {
  bool has_changed = false;
  for (size_t i = 0;
       i < failing.input().size() && !supervisor.is_stop_requested(); ++i) {
    std::string candidate = failing.input();
    if (candidate[i] == ' ' || candidate[i] == '\xFF') continue;
    for (char blank : {' ', '\xFF'}) {
      candidate[i] = blank;
      CEREBRO_ASSIGN_OR_RETURN(is_kept, failing.Try(candidate));
      has_changed |= is_kept;
      if (is_kept) break;
    }
  }
  return has_changed;
}

}  // namespace

absl::StatusOr<ExitStatus> RunMinimize(Supervisor& supervisor) {
  FailingInput failing(supervisor, "CRASH_MIN");
  CEREBRO_RETURN_IF_ERROR(failing.Confirm());
  if (!supervisor.options().exact_artifact_path.empty()) {
    CEREBRO_RETURN_IF_ERROR(failing.Save().status());
  }
  const absl::Status status = Minimizer(supervisor, failing).Run();
  CEREBRO_ASSIGN_OR_RETURN(path, failing.Save());
  Log("CRASH_MIN: failed to minimize beyond %s (%d bytes), exiting\n"
      "artifact_prefix='%s'; Test unit written to %s\n",
      path, failing.input().size(),
      Printable(supervisor.options().artifact_prefix), path);
  LogInput(failing.input());
  CEREBRO_RETURN_IF_ERROR(status);
  return ExitStatus();
}

absl::StatusOr<ExitStatus> RunCleanse(Supervisor& supervisor) {
  FailingInput failing(supervisor, "CLEANSE");
  CEREBRO_RETURN_IF_ERROR(failing.Confirm());
  absl::StatusOr<bool> has_changed = !failing.is_pattern();
  while (has_changed.ok() && *has_changed)
    has_changed = BlankBytes(failing, supervisor);
  CEREBRO_ASSIGN_OR_RETURN(path, failing.Save());
  Log("CLEANSE: the result is in %s\n", path);
  CEREBRO_RETURN_IF_ERROR(has_changed.status());
  return ExitStatus();
}

}  // namespace cerebro
