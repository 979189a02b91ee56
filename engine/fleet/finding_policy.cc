#include "engine/fleet/finding_policy.h"

#include <unistd.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "engine/base/files.h"
#include "engine/base/log.h"
#include "engine/base/status_macros.h"
#include "engine/report/outcome_log.h"
#include "engine/run_dir/records.h"
#include "engine/watch/fuzzed_program.h"
#include "engine/watch/stop_rules.h"

namespace cerebro {
namespace {

// Workers restart in a millisecond, so one shallow bug could fill a disk.
constexpr uint64_t kMaxIgnoredArtifactsPerBug = 100;
// They may come of a wild store of the target's, which a campaign gets past.
constexpr int kMaxEngineFailures = 10;
constexpr uint64_t kLeastFailuresToJudge = 20;

// Whether `input` would be the better reproducer, if it failed alone.
bool CouldReplace(const std::string& input, const Variant& old) {
  return input.size() < old.input.size() ||
         old.replay == Variant::kAfterOthers ||
         old.replay == Variant::kNotAgain;
}

}  // namespace

absl::Status FindingPolicy::AdoptArtifacts() {
  for (Variant& saved : ReadSavedFindings(supervisor_.artifacts())) {
    if (ledger_.Uses(saved.path.empty() ? saved.sequence_path : saved.path) ||
        (saved.bug.artifact_kind == "timeout" && !HasShortTimeout(options_)))
      continue;
    CEREBRO_ASSIGN_OR_RETURN(failure, RunAgain(supervisor_, std::move(saved)));
    if (!failure) continue;
    ledger_.Adopt({.count = 1,
                   .earlier_count = 1,
                   .exit_status = failure->second.value(),
                   .variants = {std::move(failure->first)}});
    ledger_.NoteChange();
  }
  return absl::OkStatus();
}

std::string FindingPolicy::SavePending(const Outcome& preview) const {
  if (!preview.is_finding() || preview.is_report_cut_short) return "";
  const std::string kind = preview.artifact_kind() + std::string("-pending");
  if (options_.run_dir.empty())
    return supervisor_.artifacts().Save(kind, *preview.input, false).path;
  std::string path = JoinPath(JoinPath(options_.run_dir, kFindingsFolder),
                              kind + "-" + Sha1(*preview.input));
  WriteFileAtomically(path, *preview.input).IgnoreError();
  return path;
}

// Replays the failure if its input may be kept.
std::optional<Variant> FindingPolicy::Examine(const Outcome& outcome,
                                              const SupervisedWorker& worker) {
  Bug bug = supervisor_.Identify(outcome, worker);
  Finding* finding = ledger_.Find(bug.signature);
  const Variant* like =
      finding != nullptr ? finding->VariantLike(bug.signature) : nullptr;
  // Only a replay tells the two ways of running out of memory apart.
  const bool is_worthwhile =
      finding == nullptr || outcome.ending == Ending::kRssLimit ||
      (outcome.doubt != Doubt::kNone && !outcome.is_report_cut_short) ||
      (like == nullptr ? finding->HasRoomFor(bug.signature)
                       : CouldReplace(*outcome.input, *like) &&
                             (outcome.ending != Ending::kTimeout ||
                              CanConfirmHangs(options_)));
  const auto history = [&worker] { return worker.channel().inputs.History(); };
  if (fuzzed_program != nullptr && (is_worthwhile || options_.keep_going == 0))
    return program_check_.Confirm(
        {outcome, std::move(bug), history, false, /*wants_sequence=*/false},
        worker);
  if (!is_worthwhile) return Variant{std::move(bug), *outcome.input};
  return CheckReplay(
      supervisor_,
      {outcome, std::move(bug), history, worker.channel().patches_code,
       /*wants_sequence=*/like == nullptr || !GoesOnPast(outcome)});
}

bool FindingPolicy::IsWorthKeeping(Finding& finding,
                                   const Variant& variant) const {
  const Variant* like = finding.VariantLike(variant.bug.signature);
  if (like == nullptr) return finding.HasRoomFor(variant.bug.signature);
  return CouldReplace(variant.input, *like) &&
         (variant.replay == Variant::kAlone || options_.replay_findings == 0);
}

// The change may have opened a new way to an old failure, so later inputs are
// tried too, ever more rarely.
bool FindingPolicy::AskBase(Finding& finding, const Variant& variant,
                            uint64_t hits) {
  constexpr uint64_t kHitsAlwaysTried = 16;
  const bool is_first = finding.is_new && hits == 1;
  const bool is_due = finding.is_in_base &&
                      variant.bug.artifact_kind != "timeout" &&
                      variant.can_be_replayed() &&
                      (hits <= kHitsAlwaysTried || std::has_single_bit(hits) ||
                       (finding.VariantLike(variant.bug.signature) == nullptr &&
                        finding.HasRoomFor(variant.bug.signature)));
  if (builds_ == nullptr || !(is_first || is_due)) return false;
  finding.is_in_base = builds_->FailsInBase(variant);
  finding.is_new = !finding.is_in_base;
  return finding.is_new;
}

std::optional<ExitStatus> FindingPolicy::Handle(const Outcome& outcome,
                                                const SupervisedWorker& worker,
                                                double seconds) {
  std::optional<Variant> variant = Examine(outcome, worker);
  if (!variant) return std::nullopt;
  program_check_.OnFinding();
  Finding* finding = ledger_.Find(variant->bug.signature);
  if (finding == nullptr) {
    finding = &ledger_.findings().emplace_back(
        Finding{.is_new = true, .first_seconds = seconds, .variants = {}});
  }
  finding->state = Finding::kOpen;
  const uint64_t hits = ++finding->count - finding->earlier_count;
  // A sanitizer that is cut short gives no exit code of its own.
  const ExitStatus status =
      outcome.is_report_cut_short && outcome.ending == Ending::kSanitizerReport
          ? ExitStatus::OfRecord(finding->exit_status, options_.exit_codes())
          : ExitStatus::Of(outcome, options_.exit_codes());
  if (AskBase(*finding, *variant, hits)) finding->variants.clear();
  const bool goes_on = GoesOnPast(outcome) || finding->is_in_base;
  if (finding->variants.empty() || hits == 1 || !goes_on) {
    finding->exit_status = status.value();
    ledger_.NoteChange();
    // Without -fork, what came before the report is in the log already.
    const absl::string_view output = worker.recent_output();
    if (options_.fork > 0 && !goes_on)
      LogText(output.substr(
          0, output.size() - SplitFailure(outcome, output).size()));
    LogText(variant->bug.report);
    LogOutcome(outcome, options_.limits());
    if (variant->replay != Variant::kBuiltUp) LogInput(variant->input);
    if (finding->is_in_base)
      Log("INFO: that bug is old: the base fails alike on this input\n");
  }

  const bool is_kept = IsWorthKeeping(*finding, *variant);
  if (options_.keep_going == 0) {
    if (!goes_on ||
        hits <= (finding->is_in_base ? 1 : kMaxIgnoredArtifactsPerBug)) {
      SaveArtifact(*variant, /*may_use_exact_path=*/true,
                   /*is_ignored=*/goes_on);
    } else if (hits == kMaxIgnoredArtifactsPerBug + 1 && !finding->is_in_base) {
      Log("INFO: %d inputs are saved for %s; further ones are only counted\n",
          kMaxIgnoredArtifactsPerBug,
          Printable(finding->bug().signature.Title()));
    }
    if (hits == 1 || !goes_on) ExplainReplay(*variant, supervisor_.artifacts());
    if (is_kept) finding->Put(*std::move(variant));
  } else if (is_kept) {
    Keep(*finding, *std::move(variant));
  }
  if (is_kept) ledger_.NoteChange();
  return goes_on ? std::nullopt : std::optional(status);
}

void FindingPolicy::SaveArtifact(Variant& variant, bool may_use_exact_path,
                                 bool is_ignored) {
  if (variant.replay == Variant::kBuiltUp) return;
  const ArtifactWriter& artifacts = supervisor_.artifacts();
  const ArtifactWriter::Saved saved = artifacts.Save(
      variant.bug.artifact_kind, variant.input, may_use_exact_path);
  artifacts.Announce(saved, variant.input, is_ignored);
  variant.path = saved.path;
  if (fuzzed_program != nullptr && !saved.path.empty() && !is_ignored)
    program_check_.LogCommand(variant, artifacts.Relative(saved.path));
}

// Saves `variant`, and removes the files of the one that it replaces.
void FindingPolicy::Keep(Finding& finding, Variant variant) {
  // One exact path cannot hold several inputs, so it is the first one's.
  const Variant* like = finding.VariantLike(variant.bug.signature);
  const bool is_first =
      like != nullptr
          ? supervisor_.artifacts().IsExactPath(like->path)
          : finding.variants.empty() && ledger_.findings().size() == 1;
  SaveArtifact(variant, is_first, /*is_ignored=*/false);
  ExplainReplay(variant, supervisor_.artifacts());
  const bool is_saved = !variant.path.empty();
  const std::optional<Variant> old = finding.Put(std::move(variant));
  if (!old || !old->owns_files || !is_saved) return;
  if (!ledger_.Uses(old->path)) unlink(old->path.c_str());
  if (!old->sequence_path.empty() && !ledger_.Uses(old->sequence_path))
    RemoveSequence(old->sequence_path);
}

std::optional<ExitStatus> FindingPolicy::HandleOther(
    const Outcome& outcome, const SupervisedWorker& worker) {
  if (options_.fork > 0) LogText(worker.recent_output());
  LogOutcome(outcome, options_.limits());
  if (outcome.input) {
    const ArtifactWriter& artifacts = supervisor_.artifacts();
    artifacts.Announce(artifacts.Save(outcome.input_kind(), *outcome.input,
                                      /*may_use_exact_path=*/false),
                       *outcome.input);
  }
  if (outcome.ending == Ending::kEngineFailure && GoesOnPast(outcome) &&
      ++engine_failures_ < kMaxEngineFailures)
    return std::nullopt;
  const ExitStatus status = ExitStatus::Of(outcome, options_.exit_codes());
  return status.ok() ? ExitStatus::Of(WorkerFailure(outcome)) : status;
}

bool FindingPolicy::GoesOnPast(const Outcome& outcome) const {
  if (options_.keep_going != 0 || options_.fork == 0)
    return options_.keep_going != 0;
  // To ignore a hang that has taken most of the run would pass undone work.
  const auto seconds = static_cast<int64_t>(outcome.detail);
  if (outcome.ending == Ending::kTimeout &&
      outcome.detector == Detector::kNone &&
      !options_.limits().IsTimeout(seconds) &&
      2 * seconds * kMicrosPerSecond > supervisor_.elapsed_micros())
    return false;
  const absl::string_view kind = outcome.artifact_kind();
  return (kind == "timeout" ? options_.ignore_timeouts
          : kind == "oom"   ? options_.ignore_ooms
                            : options_.ignore_crashes) != 0;
}

ExitStatus FindingPolicy::FinalStatus(const Progress& progress) const {
  const ExitStatus otherwise =
      engine_failures_ > 0 ? ExitStatus::EngineFailure() : ExitStatus();
  if (options_.keep_going == 0 && builds_ == nullptr) return otherwise;
  uint64_t failures = 0;
  for (const Finding& finding : ledger_.findings()) {
    failures += finding.count - finding.earlier_count;
    // Nothing could ever show that such a finding of an old build is fixed.
    const bool is_past_checking = finding.state == Finding::kUnchecked &&
                                  !finding.variants[0].can_be_replayed();
    if (finding.state == Finding::kFixed || is_past_checking ||
        finding.is_in_base || options_.keep_going == 0 ||
        (options_.fails_only_on_new() && !finding.is_new))
      continue;
    return ExitStatus::OfRecord(finding.exit_status, options_.exit_codes());
  }
  if (options_.runs == 0 || failures == 0 ||
      (progress.edges > 0 &&
       (failures < kLeastFailuresToJudge || 2 * failures < progress.runs)))
    return otherwise;
  Log("ERROR: %d of %d inputs have died of known bugs, so next to nothing was "
      "fuzzed; fix those first\n",
      failures, progress.runs);
  return ExitStatus::OfRecord(0, options_.exit_codes());
}

}  // namespace cerebro
