#ifndef CEREBRO_ENGINE_SEARCH_REPAIRER_H_
#define CEREBRO_ENGINE_SEARCH_REPAIRER_H_

#include <cstddef>
#include <optional>

#include "engine/run/edge_set.h"
#include "engine/search/mutant_source.h"
#include "engine/search/subject.h"
#include "engine/structure/checksums.h"

namespace cerebro {

// Turns a mutant into a valid input: sets its length fields, compresses it back
// into its stream, and repairs its checksums.
class Repairer {
 public:
  bool IsNeeded(const Subject& subject, const Mutant& mutant) const {
    return subject.envelope != nullptr || !checksums.empty() ||
           (!subject.input.layout.empty() && !mutant.shifts.empty());
  }
  // Makes input(), which may be longer than `max_size` all the same. `subject`
  // must last until the repair is over.
  void Begin(const Subject& subject, const Mutant& mutant, size_t max_size);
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

#endif  // CEREBRO_ENGINE_SEARCH_REPAIRER_H_
