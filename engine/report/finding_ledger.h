#ifndef CEREBRO_ENGINE_REPORT_FINDING_LEDGER_H_
#define CEREBRO_ENGINE_REPORT_FINDING_LEDGER_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "engine/report/variant.h"

namespace cerebro {

// One bug, and the failures that have shown it.
struct Finding {
  // Only a rebuild makes one other than open.
  enum State { kOpen, kFixed, kUnchecked } state = kOpen;
  bool is_new = false;      // No earlier session had it open.
  bool is_in_base = false;  // -base_fuzzer fails alike on its inputs.
  uint64_t count = 0;
  uint64_t earlier_count = 0;  // Its part from before the run was resumed.
  double first_seconds = 0;
  int exit_status = 0;  // What a run that stops for it ends with.
  // At least one. The first is the surest, and then the smallest.
  std::vector<Variant> variants;

  const Bug& bug() const { return variants[0].bug; }
  // The one with the stack of `signature`, or null.
  Variant* VariantLike(const BugSignature& signature);
  // Whether a variant with a new stack would be kept.
  bool HasRoomFor(const BugSignature& signature) const;
  // Adds `variant`, or puts it in place of its like, which is returned.
  std::optional<Variant> Put(Variant variant);
};

// Groups the failures of a run into bugs.
class FindingLedger {
 public:
  // Null if there is none, or it was fixed: a bug that comes back is new.
  // Pointers last until a finding is added.
  Finding* Find(const BugSignature& signature);

  // Adds a finding of an earlier session, or joins it to its equal.
  void Adopt(Finding finding);

  std::vector<Finding>& findings() { return findings_; }
  const std::vector<Finding>& findings() const { return findings_; }

  // The findings that are not known to be fixed.
  size_t OpenCount() const;
  // The failures of this session that have this kind of artifact.
  uint64_t NewFailures(absl::string_view artifact_kind) const;
  // Whether a variant is saved under `path`.
  bool Uses(const std::string& path) const;

  // Lets whoever stores the ledger know that more than a count has changed.
  void NoteChange() { ++revision_; }
  uint64_t revision() const { return revision_; }

  void LogTable() const;

 private:
  std::vector<Finding> findings_;
  uint64_t revision_ = 0;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_REPORT_FINDING_LEDGER_H_
