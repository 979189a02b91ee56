#include "engine/driver/fleet_findings.h"

#include <unistd.h>

#include <algorithm>

#include "engine/base/log.h"

namespace cerebro {
namespace {

// Workers restart in a millisecond, so one shallow bug could fill a disk.
constexpr uint64_t kMaxIgnoredArtifactsPerBug = 100;

}  // namespace

std::optional<int> FleetFindings::Handle(const Outcome& outcome,
                                         absl::string_view output,
                                         bool is_seed) {
  const Options& options = supervisor_.options();
  const std::string& input = *outcome.input;
  FindingLedger::Finding& finding = ledger_.Record(outcome, output);
  const int status = ExitStatusFor(outcome, options.exit_codes());
  const bool goes_on =
      options.keep_going != 0 ||
      (options.fork > 0 && (is_seed || IsIgnored(outcome.ending)));
  if (finding.count == 1 || !goes_on) {
    finding.exit_status = status;
    if (!shows_output_)
      LogText(goes_on || ReportIn(output).empty() ? finding.report : output);
    LogOutcome(outcome, options.limits());
    LogInput(input);
  }

  if (options.keep_going != 0) {
    KeepSmallest(finding, input);
  } else if (!goes_on || finding.count <= kMaxIgnoredArtifactsPerBug) {
    const ArtifactWriter::Saved saved =
        supervisor_.artifacts().Save(finding.artifact_kind, input);
    supervisor_.artifacts().Announce(saved, input);
    if (finding.path.empty() || input.size() < finding.size) {
      finding.path = saved.path;
      finding.size = input.size();
    }
  } else if (finding.count == kMaxIgnoredArtifactsPerBug + 1) {
    Log("INFO: %d inputs are saved for %s; further ones are only counted\n",
        kMaxIgnoredArtifactsPerBug, Printable(finding.signature.Title()));
  }
  if (goes_on) return std::nullopt;
  return status;
}

void FleetFindings::KeepSmallest(FindingLedger::Finding& finding,
                                 const std::string& input) {
  if (!finding.path.empty() && input.size() >= finding.size) return;
  const ArtifactWriter& artifacts = supervisor_.artifacts();
  // One exact path cannot hold several bugs, so it is the first one's.
  const bool is_first = &finding == ledger_.findings().data();
  const ArtifactWriter::Saved saved =
      artifacts.Save(finding.artifact_kind, input, is_first);
  if (saved.path.empty() && finding.count > 1) return;
  artifacts.Announce(saved, input);
  const std::string old_path = std::exchange(finding.path, saved.path);
  finding.size = input.size();
  const auto& all = ledger_.findings();
  if (!old_path.empty() &&
      std::none_of(all.begin(), all.end(),
                   [&](const auto& other) { return other.path == old_path; })) {
    unlink(old_path.c_str());
  }
}

bool FleetFindings::IsIgnored(Ending ending) const {
  const Options& options = supervisor_.options();
  const absl::string_view kind = ArtifactKind(ending);
  return (kind == "timeout" ? options.ignore_timeouts
          : kind == "oom"   ? options.ignore_ooms
                            : options.ignore_crashes) != 0;
}

int FleetFindings::FinalStatus() const {
  if (supervisor_.options().keep_going == 0 || ledger_.findings().empty())
    return 0;
  const int status = ledger_.findings()[0].exit_status;
  return status > 0 ? status : supervisor_.options().exit_codes().error;
}

uint64_t FleetFindings::Count(
    std::initializer_list<absl::string_view> kinds) const {
  uint64_t count = 0;
  for (const FindingLedger::Finding& finding : ledger_.findings()) {
    count += finding.count *
             std::count(kinds.begin(), kinds.end(), finding.artifact_kind);
  }
  return count;
}

}  // namespace cerebro
