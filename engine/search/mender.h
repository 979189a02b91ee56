#ifndef CEREBRO_ENGINE_SEARCH_MENDER_H_
#define CEREBRO_ENGINE_SEARCH_MENDER_H_

#include <cstddef>
#include <optional>

#include "engine/search/edge_set.h"
#include "engine/search/mutant_source.h"
#include "engine/structure/checksums.h"
#include "engine/structure/envelope.h"

namespace cerebro {

// Turns a mutant into a valid input: sets its length fields, compresses it back
// into its stream, and repairs its checksums.
class Mender {
 public:
  // The mutants from now on are of `subject`, which is the plain text of
  // `envelope` unless that is null. Both must last until the next call.
  void SetSubject(const Parent& subject, const Envelope* envelope) {
    subject_ = &subject;
    envelope_ = envelope;
  }
  const Parent& subject() const { return *subject_; }
  const Envelope* envelope() const { return envelope_; }

  bool IsNeeded(const Mutant& mutant) const {
    return envelope_ != nullptr || !checksums.empty() ||
           (!subject_->layout.empty() && !mutant.shifts.empty());
  }

  // Makes input(), which may be longer than `max_size` all the same.
  void Begin(const Mutant& mutant, size_t max_size);
  // After a run of input(). Returns whether that has changed.
  bool Repair(const CoverageMap& coverage);
  // While checks are on trial: the path that a repair should lead back to.
  void SetTrialPath(const EdgeSet* path) { trial_path_ = path; }

  const Parent& mutant() const { return mutant_; }
  const Parent& input() const {
    return envelope_ != nullptr ? sealed_ : mutant_;
  }

  Checksums checksums;
  StreamCodec codec;

 private:
  void Seal();

  const Parent* subject_ = nullptr;
  const Envelope* envelope_ = nullptr;
  const EdgeSet* trial_path_ = nullptr;
  size_t max_size_ = 0;
  uint32_t mutants_sealed_ = 0;
  bool compresses_ = false;
  Parent mutant_;
  Parent sealed_;
  std::optional<Checksums::Repair> repair_;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SEARCH_MENDER_H_
