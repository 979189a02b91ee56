#include "engine/watch/replay_check.h"

#include <algorithm>
#include <csignal>

#include "absl/strings/str_cat.h"
#include "engine/base/log.h"
#include "engine/base/status_macros.h"
#include "engine/detect/uninit/filler.h"
#include "engine/exec/trailer.h"
#include "engine/report/failure_text.h"
#include "engine/watch/remote_target.h"

namespace cerebro {
namespace {

using Inputs = std::vector<std::string>;

// A hang that lasts this long again is taken to go on.
constexpr int64_t kHangSeconds = 2;
constexpr int64_t kAloneMicros = 20 * kMicrosPerSecond;
constexpr int64_t kSearchMicros = 5 * kMicrosPerSecond;
// An input that takes this part of the memory limit has a share in the blame.
constexpr uint64_t kGreedyPart = 4;
// So that a failure which comes by chance is not put down to the patches.
constexpr int kPatchTrials = 4;
// For a failure that may come only by chance: so many fresh workers, fewer if
// that takes long, of which the later ones run the input many times.
constexpr int kLeastTries = 4;
constexpr int kMostTries = 24;
constexpr int kMostRepeats = 64;
constexpr int64_t kTriesMicros = 3 * kMicrosPerSecond;

class Replayer {
 public:
  Replayer(Supervisor& supervisor, const ReplayRequest& request)
      : supervisor_(supervisor),
        request_(request),
        knows_bug_(!request.bug.signature.kind.empty()),
        target_(supervisor, knows_bug_ || is_held()
                                ? RemoteTarget::Manner::kAside
                                : RemoteTarget::Manner::kMute),
        variant_{request.bug, *request.outcome.input} {
    int64_t& timeout = target_.limits().timeout_seconds;
    if (is_hang() && !is_of_trial()) timeout = std::min(timeout, kHangSeconds);
    target_.set_profiles_allocations(knows_bug_ && is_hoard());
    is_cut_short_ =
        is_hang() && !is_of_trial() && !CanConfirmHangs(supervisor.options());
  }

  std::optional<Variant> Run() {
    target_.set_deadline(NowMicros() + kAloneMicros);
    absl::StatusOr<RemoteTarget::Result> alone =
        target_.RunSequence({}, variant_.input);
    const int64_t end = NowMicros() + kTriesMicros;
    int tries = 1;
    for (; request_.wants_sequence && !is_hang() && !is_hoard() &&
           !is_verdict() && alone.ok() && !alone->failure &&
           tries < kMostTries && NowMicros() < end;
         ++tries)
      alone = target_.RunSequence({}, variant_.input);
    if (!alone.ok()) return variant_;
    if (Shows(*alone,
              /*may_differ=*/request_.outcome.is_suspect() || is_of_trial() ||
                  supervisor_.options().runs_program)) {
      // This report holds nothing that other inputs have printed.
      if (!is_hang()) TakeBug(*alone);
      // A growth is timed anew, and may get there with fewer copies.
      if (is_verdict()) variant_.input = *alone->failure->input;
      if (request_.outcome.detector == Detector::kUninit && !is_verdict() &&
          !is_hang())
        FindUnwrittenByte();
      if (tries > 1) {
        Log("NOTE: this input fails only now and then; alone it took %d tries. "
            "Replay it with -runs=N.\n",
            tries);
      }
      if (!is_cut_short_) variant_.replay = Variant::kAlone;
      return variant_;
    }
    // A mutant that has passed only on a fast path needs no trial to fail.
    if (is_of_trial() && alone->failure &&
        alone->failure->detector == Detector::kNone)
      return Variant{std::move(alone->bug), *alone->failure->input,
                     Variant::kAlone};
    if (is_verdict()) return std::nullopt;
    if (is_hoard() && !alone->failure &&
        alone->grown_bytes * kGreedyPart >> 20 <
            static_cast<uint64_t>(target_.limits().rss_mb)) {
      variant_.bug.signature.cause = "memory that built up over many runs";
      variant_.bug.signature.stack.clear();
      return Variant{variant_.bug, "", Variant::kBuiltUp};
    }
    variant_.replay = Variant::kNotAgain;
    if (request_.outcome.doubt == Doubt::kDeepStack) {
      supervisor_.KeepFakeStack();
      return std::nullopt;
    }
    if (!request_.wants_sequence) return variant_;
    target_.set_deadline(NowMicros() + kSearchMicros);
    Inputs history = request_.history();
    // Only a failed call can have left something behind.
    for (std::string& input : history) {
      if (!HasTrailer(input, Trailer::kAlloc))
        input.resize(BodyOf(input).size());
    }
    if (Try(history).value_or(false)) {
      Shorten().IgnoreError();  // What there is by then will do.
      BlameForkingInput();
      variant_.replay =
          variant_.earlier.empty() ? Variant::kAlone : Variant::kAfterOthers;
    } else if (request_.was_patched && !is_hang() && NeedsPatches(history)) {
      supervisor_.StopPatching();
      return std::nullopt;
    } else if (request_.outcome.is_suspect() && !is_hang() && !is_hoard()) {
      TryOnFastHeap();
    }
    if (!is_of_trial()) BlameEarlierFaults(history);
    return variant_;
  }

 private:
  bool is_hang() const { return request_.outcome.ending == Ending::kTimeout; }
  bool is_hoard() const { return request_.outcome.ending == Ending::kRssLimit; }

  bool is_of_trial() const {
    return request_.outcome.detector != Detector::kNone;
  }
  // A trial has judged it, with no crash. That does not count unless it holds.
  bool is_verdict() const {
    return request_.outcome.ending == Ending::kUninit ||
           request_.outcome.ending == Ending::kGrowth;
  }
  bool is_held() const { return request_.outcome.doubt != Doubt::kNone; }

  void TakeBug(RemoteTarget::Result& result) {
    if (knows_bug_) {
      variant_.bug = std::move(result.bug);
    } else if (is_held()) {
      const FailureText text = SplitFailure(*result.failure, result.output);
      // The log has what precedes the ERROR line.
      const size_t last_line = text.head.rfind('\n', text.head.size() - 2) + 1;
      variant_.bug.report =
          absl::StrCat(text.head.substr(last_line), text.body);
    }
  }

  bool Shows(const RemoteTarget::Result& result,
             bool may_differ = false) const {
    if (!result.failure ||
        result.bug.artifact_kind != request_.bug.artifact_kind)
      return false;
    const uint64_t fingerprint = request_.outcome.fingerprint;
    // Where a hang is sampled is partly chance, and a hoard gets its stack
    // here.
    return !knows_bug_ || may_differ || is_held() || is_hang() || is_hoard() ||
           result.bug.signature.IsSameBug(request_.bug.signature) ||
           (fingerprint != 0 && result.failure->fingerprint == fingerprint);
  }

  // If the bug shows, keeps the inputs up to the one that has failed.
  absl::StatusOr<bool> Try(Inputs earlier) {
    CEREBRO_ASSIGN_OR_RETURN(result,
                             target_.RunSequence(earlier, variant_.input));
    if (!Shows(result)) return false;
    earlier.resize(std::min(earlier.size(), result.position));
    variant_.earlier = std::move(earlier);
    variant_.input = *result.failure->input;
    if (is_hoard() || is_held()) TakeBug(result);
    return true;
  }

  // Leaves out halves of the earlier inputs, then quarters and so on.
  absl::Status Shorten() {
    const Inputs& earlier = variant_.earlier;
    for (size_t length = earlier.size(); length > 0;
         length =
             std::min(length - length / 2 - (length == 1), earlier.size())) {
      for (size_t begin = 0; begin < earlier.size();) {
        Inputs rest = earlier;
        rest.erase(rest.begin() + begin,
                   rest.begin() + std::min(begin + length, rest.size()));
        CEREBRO_ASSIGN_OR_RETURN(shows, Try(std::move(rest)));
        if (!shows) begin += length;
      }
    }
    return absl::OkStatus();
  }

  // Without ASan, the damage that a failed call has done may show only later.
  void BlameEarlierFaults(const Inputs& history) {
    const auto has_fault = [](const std::string& it) {
      return HasTrailer(it, Trailer::kAlloc);
    };
    if (std::ranges::any_of(variant_.earlier, has_fault)) {
      variant_.bug.artifact_kind =
          kDetectorNames[static_cast<int>(Detector::kAlloc)];
      variant_.bug.signature.trigger = "a failed call of an earlier input";
    } else if (variant_.replay == Variant::kNotAgain &&
               std::ranges::any_of(history, has_fault)) {
      variant_.bug.report +=
          "NOTE: -detect=alloc had failed calls in this worker before. The "
          "damage of one may be the cause; ASan would show that at once.\n";
    }
  }

  // A child that is not waited for fails while later inputs run.
  void BlameForkingInput() {
    if (!request_.outcome.is_in_child || variant_.earlier.size() != 1) return;
    const auto alone = target_.RunSequence({}, variant_.earlier[0]);
    if (alone.ok() && Shows(*alone))
      variant_.input = std::exchange(variant_.earlier, {})[0];
  }

  bool NeedsPatches(Inputs history) {
    target_.set_deadline(NowMicros() + kSearchMicros);
    history.push_back(variant_.input);  // For the patcher to learn its code.
    for (int trial = 0; trial < 2 * kPatchTrials; ++trial) {
      const bool patches = trial % 2 == 0;
      const auto result = target_.RunSequence(history, variant_.input, patches);
      if (!result.ok() || Shows(*result) != patches) return false;
    }
    return true;
  }

  // A fill that crashes cannot be halved in one process. With the least one,
  // the report names its last byte.
  void FindUnwrittenByte() {
    const std::string body(BodyOf(variant_.input));
    Fill fill = Fill::Of(*Trailer::Parse(TrailerOf(variant_.input)));
    const auto run = [&](uint64_t bytes, uint64_t use) {
      return target_.RunSequence(
          {}, body + Fill{fill.value, bytes}.AsTrailer(use).Text());
    };
    target_.set_manner(RemoteTarget::Manner::kMute);
    fill.bytes = Bisect(0, fill.bytes, [&](uint64_t bytes) {
      const auto result = run(bytes, Fill::kThisFillOnly);
      return !result.ok() || result->failure;
    });
    target_.set_manner(RemoteTarget::Manner::kAside);
    auto least = run(fill.bytes, Fill::kCrash);
    if (!least.ok() || !Shows(*least, /*may_differ=*/true)) return;
    TakeBug(*least);
    variant_.input = *least->failure->input;
  }

  // A trailer has the input run many times, so that alone must not fail it.
  void TryOnFastHeap() {
    constexpr size_t kMostBytes = size_t{16} << 20;
    target_.set_deadline(NowMicros() + kSearchMicros);
    const std::string marked =
        variant_.input + Trailer{Trailer::kFastHeap}.Text();
    const Inputs repeats(
        std::min<size_t>(kTrailerRuns, kMostBytes / marked.size()),
        variant_.input);
    for (int trial = 0; trial < kPatchTrials; ++trial) {
      const auto fast = target_.RunSequence({}, marked);
      if (!fast.ok() || !Shows(*fast)) return;
      const auto plain = target_.RunSequence(repeats, variant_.input);
      if (plain.ok() && plain->failure) return;
      if (!plain.ok()) break;
    }
    variant_.input = marked;
    variant_.replay = Variant::kAlone;
  }

  Supervisor& supervisor_;
  const ReplayRequest& request_;
  const bool knows_bug_;
  bool is_cut_short_;
  RemoteTarget target_;
  Variant variant_;
};

}  // namespace

std::optional<Variant> CheckReplay(Supervisor& supervisor,
                                   const ReplayRequest& request) {
  if (supervisor.options().replay_findings == 0 ||
      supervisor.is_interrupted()) {
    return Variant{request.bug, *request.outcome.input};
  }
  std::optional<Variant> variant = Replayer(supervisor, request).Run();
  if (variant &&
      (request.outcome.is_suspect() || supervisor.options().runs_program))
    supervisor.bugs().Settle(request.outcome, variant->bug);
  return variant;
}

bool CanConfirmHangs(const Options& options) {
  return options.limits().timeout_seconds <= kHangSeconds;
}

absl::StatusOr<std::optional<std::pair<Variant, ExitStatus>>> RunAgain(
    Supervisor& supervisor, Variant variant, bool persists) {
  RemoteTarget target(supervisor, RemoteTarget::Manner::kAside);
  const std::string& kind = variant.bug.artifact_kind;
  target.set_profiles_allocations(kind.empty() || kind == "oom");
  const int64_t end = NowMicros() + kTriesMicros;
  RemoteTarget::Result result;
  for (int tries = 0, repeats = 0; !result.failure; ++tries) {
    if ((tries > 0 && !persists) || tries == kMostTries ||
        (tries >= kLeastTries && NowMicros() > end))
      return std::nullopt;
    CEREBRO_ASSIGN_OR_RETURN(
        run, target.RunSequence(
                 repeats > 0 ? Inputs(repeats, variant.input) : variant.earlier,
                 variant.input));
    // What only the repeats bring about is not this bug.
    if (repeats == 0 || run.bug.signature.kind == variant.bug.signature.kind)
      result = std::move(run);
    if (tries >= kLeastTries && variant.earlier.empty() && kind != "oom")
      repeats = std::min(2 * repeats + 1, kMostRepeats);
  }
  variant.bug = std::move(result.bug);
  variant.replay =
      variant.earlier.empty() ? Variant::kAlone : Variant::kAfterOthers;
  return std::pair(
      std::move(variant),
      ExitStatus::Of(*result.failure, supervisor.options().exit_codes()));
}

}  // namespace cerebro
