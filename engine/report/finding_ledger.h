#ifndef CEREBRO_ENGINE_REPORT_FINDING_LEDGER_H_
#define CEREBRO_ENGINE_REPORT_FINDING_LEDGER_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"
#include "engine/process/ending.h"
#include "engine/report/bug_signature.h"

namespace cerebro {

// Groups the failures of a run into bugs.
class FindingLedger {
 public:
  struct Finding {
    // Only a rebuild makes one other than open.
    enum State { kOpen, kFixed, kUnchecked } state = kOpen;
    BugSignature signature;
    std::string artifact_kind;  // "crash", "leak", "timeout" or "oom".
    std::string report;         // Of its first occurrence.
    uint64_t count = 0;
    uint64_t earlier_count = 0;  // Its part from before the run was resumed.
    double first_seconds = 0;
    int exit_status = 0;  // What a run that stops for it ends with.

    // Its smallest reproducer, for those who keep one.
    std::string input;
    std::string path;
  };

  // Counts a failure, given what its worker wrote. The reference lasts until
  // the next call.
  Finding& Record(const Outcome& outcome, absl::string_view output);

  // Adds a finding of an earlier session, or joins it to its equal.
  void Adopt(Finding finding);

  bool Knows(uint64_t fingerprint) const {
    return by_fingerprint_.contains(fingerprint);
  }

  // Tells a worker which crashes it need not report again.
  void ShareKnownCrashes(Channel& channel) const;

  std::vector<Finding>& findings() { return findings_; }
  const std::vector<Finding>& findings() const { return findings_; }

  // The findings that are not known to be fixed.
  size_t OpenCount() const;
  // The failures of this session that have this kind of artifact.
  uint64_t NewFailures(absl::string_view artifact_kind) const;

  // Lets whoever stores the ledger know that more than a count has changed.
  void NoteChange() { ++revision_; }
  uint64_t revision() const { return revision_; }

  void LogTable() const;

 private:
  std::vector<Finding> findings_;
  absl::flat_hash_map<uint64_t, size_t> by_fingerprint_;
  std::vector<uint64_t> fingerprints_;  // In the order first seen.
  uint64_t revision_ = 0;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_REPORT_FINDING_LEDGER_H_
