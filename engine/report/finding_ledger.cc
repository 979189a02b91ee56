#include "engine/report/finding_ledger.h"

#include <algorithm>
#include <utility>

#include "engine/base/log.h"

namespace cerebro {

FindingLedger::Finding& FindingLedger::Record(const Outcome& outcome,
                                              absl::string_view output) {
  // A fingerprint left by a report that the target survived is not this one's.
  const uint64_t fingerprint = outcome.unannounced ? 0 : outcome.fingerprint;
  size_t index = 0;
  if (const auto known = by_fingerprint_.find(fingerprint);
      known != by_fingerprint_.end()) {
    index = known->second;
  } else {
    const absl::string_view report = ReportIn(output);
    BugSignature signature = SignatureOf(outcome, report);
    // A bug that comes back after its fix has a new reproducer.
    while (index < findings_.size() &&
           (findings_[index].signature != signature ||
            findings_[index].state == Finding::kFixed)) {
      ++index;
    }
    if (index == findings_.size()) {
      Finding& finding = findings_.emplace_back();
      finding.signature = std::move(signature);
      finding.artifact_kind = ArtifactKind(outcome.ending);
      finding.report.assign(report.data(), report.size());
    }
    if (fingerprint != 0) {
      by_fingerprint_.emplace(fingerprint, index);
      fingerprints_.push_back(fingerprint);
    }
  }
  ++findings_[index].count;
  findings_[index].state = Finding::kOpen;
  return findings_[index];
}

void FindingLedger::Adopt(Finding finding) {
  for (Finding& known : findings_) {
    if (known.signature != finding.signature || known.state != finding.state) {
      continue;
    }
    known.count += finding.count;
    known.earlier_count += finding.earlier_count;
    if (finding.input.size() < known.input.size()) {
      known.input = std::move(finding.input);
      known.path = std::move(finding.path);
    }
    return;
  }
  findings_.push_back(std::move(finding));
}

void FindingLedger::ShareKnownCrashes(Channel& channel) const {
  const size_t count =
      std::min(fingerprints_.size(), Channel::kMaxKnownCrashes);
  std::copy_n(fingerprints_.begin(), count, channel.known_crashes);
  channel.known_crash_count = count;
}

size_t FindingLedger::OpenCount() const {
  return std::count_if(findings_.begin(), findings_.end(), [](const auto& one) {
    return one.state != Finding::kFixed;
  });
}

uint64_t FindingLedger::NewFailures(absl::string_view artifact_kind) const {
  uint64_t count = 0;
  for (const Finding& finding : findings_) {
    if (finding.artifact_kind != artifact_kind) continue;
    count += finding.count - finding.earlier_count;
  }
  return count;
}

void FindingLedger::LogTable() const {
  Log("Findings: %d\n", OpenCount());
  if (OpenCount() == 0) return;
  Log("%4s  %-7s  %8s  %7s  %s\n", "", "kind", "count", "bytes",
      "bug and reproducer");
  size_t number = 0;
  for (const Finding& finding : findings_) {
    if (finding.state == Finding::kFixed) continue;
    Log("%3d.  %-7s  %8d  %7d  %s\n%34s%s\n", ++number, finding.artifact_kind,
        finding.count, finding.input.size(),
        Printable(finding.signature.Title()), "",
        finding.path.empty() ? "not saved; see its Base64 line above"
                             : Printable(finding.path));
  }
}

}  // namespace cerebro
