#include "engine/fleet/finding_policy.h"

#include <unistd.h>

#include <algorithm>

#include "engine/base/files.h"
#include "engine/base/log.h"
#include "engine/run_dir/records.h"

namespace cerebro {
namespace {

// Workers restart in a millisecond, so one shallow bug could fill a disk.
constexpr uint64_t kMaxIgnoredArtifactsPerBug = 100;

}  // namespace

std::string FindingPolicy::SavePending(const Outcome& preview) const {
  if (!preview.input || ledger_.Knows(preview.fingerprint)) return "";
  const std::string& run_dir = supervisor_.options().run_dir;
  const std::string kind =
      ArtifactKind(preview.ending) + std::string("-pending");
  if (run_dir.empty()) {
    return supervisor_.artifacts().Save(kind, *preview.input, false).path;
  }
  std::string path = JoinPath(JoinPath(run_dir, kFindingsFolder),
                              kind + "-" + Sha1(*preview.input));
  WriteFileAtomically(path, *preview.input).IgnoreError();
  return path;
}

std::optional<ExitStatus> FindingPolicy::Handle(const Outcome& outcome,
                                                absl::string_view output,
                                                bool is_seed, double seconds) {
  const Options& options = supervisor_.options();
  const std::string& input = *outcome.input;
  FindingLedger::Finding& finding = ledger_.Record(outcome, output);
  const uint64_t new_count = finding.count - finding.earlier_count;
  const ExitStatus status = ExitStatus::Of(outcome, options.exit_codes());
  const bool goes_on =
      options.keep_going != 0 ||
      (options.fork > 0 && (is_seed || IsIgnored(outcome.ending)));
  if (new_count == 1 || !goes_on) {
    finding.exit_status = status.value();
    // Without -fork, the worker's report is in the log already.
    if (options.fork > 0) {
      LogText(goes_on || ReportIn(output).empty() ? finding.report : output);
    }
    LogOutcome(outcome, options.limits());
    LogInput(input);
  }

  const bool is_smallest =
      finding.count == 1 || input.size() < finding.input.size();
  if (finding.count == 1) finding.first_seconds = seconds;
  if (is_smallest) finding.input = input;
  if (is_smallest || new_count == 1) ledger_.NoteChange();

  if (options.keep_going != 0) {
    if (is_smallest || (new_count == 1 && finding.path.empty())) {
      ReplaceArtifact(finding);
    }
  } else if (!goes_on || new_count <= kMaxIgnoredArtifactsPerBug) {
    const ArtifactWriter::Saved saved =
        supervisor_.artifacts().Save(finding.artifact_kind, input);
    supervisor_.artifacts().Announce(saved, input);
    if (is_smallest) finding.path = saved.path;
  } else if (new_count == kMaxIgnoredArtifactsPerBug + 1) {
    Log("INFO: %d inputs are saved for %s; further ones are only counted\n",
        kMaxIgnoredArtifactsPerBug, Printable(finding.signature.Title()));
  }
  if (goes_on) return std::nullopt;
  return status;
}

void FindingPolicy::ReplaceArtifact(FindingLedger::Finding& finding) {
  const ArtifactWriter& artifacts = supervisor_.artifacts();
  // One exact path cannot hold several bugs, so it is the first one's.
  const bool is_first = &finding == ledger_.findings().data();
  const ArtifactWriter::Saved saved =
      artifacts.Save(finding.artifact_kind, finding.input, is_first);
  artifacts.Announce(saved, finding.input);
  if (saved.path.empty()) return;
  const std::string old_path = std::exchange(finding.path, saved.path);
  const auto& all = ledger_.findings();
  if (!old_path.empty() &&
      std::none_of(all.begin(), all.end(),
                   [&](const auto& other) { return other.path == old_path; })) {
    unlink(old_path.c_str());
  }
}

bool FindingPolicy::IsIgnored(Ending ending) const {
  const Options& options = supervisor_.options();
  const absl::string_view kind = ArtifactKind(ending);
  return (kind == "timeout" ? options.ignore_timeouts
          : kind == "oom"   ? options.ignore_ooms
                            : options.ignore_crashes) != 0;
}

ExitStatus FindingPolicy::FinalStatus() const {
  if (supervisor_.options().keep_going == 0) return {};
  for (const FindingLedger::Finding& finding : ledger_.findings()) {
    if (finding.state == FindingLedger::Finding::kFixed) continue;
    return ExitStatus::OfRecord(finding.exit_status,
                                supervisor_.options().exit_codes());
  }
  return {};
}

}  // namespace cerebro
