#ifndef CEREBRO_ENGINE_EXEC_RUN_POLICY_H_
#define CEREBRO_ENGINE_EXEC_RUN_POLICY_H_

#include <cstddef>
#include <cstdint>

#include "engine/exec/kept_heap.h"

namespace cerebro {

// Where an input comes from.
enum class Origin : uint8_t {
  kGiven,   // A file, a seed, a find or a replay.
  kMutant,  // Whatever else the search tries.
};

// Decides for each run whether it is plain, as under libFuzzer, or takes the
// fast paths, which may hide a bug. Only mutants take them, and not all do.
class RunPolicy {
 public:
  // Until then every run is plain.
  void AllowFastPaths() { has_fast_paths_ = KeptHeap::IsPossible(); }
  // How often a mutant has to run as a given input before it is kept.
  int confirmations() const {
    return !has_fast_paths_ ? 0 : KeptHeap::MayHaveHadThreads() ? 2 : 1;
  }
  // How much memory the fast paths may hold that the target has freed.
  size_t held_bytes() const {
    return has_fast_paths_ ? KeptHeap::kMostBytes : 0;
  }

  // Call once before each run. If it is true, Switch() has to follow.
  bool NeedsSwitch(Origin origin) {
    return has_fast_paths_ &&
           is_fast_ != (origin == Origin::kMutant &&
                        mutants_++ % kPeriod < kPeriod - kPlainMutants);
  }
  void Switch() {
    is_fast_ = !is_fast_;
    is_fast_ ? heap_.Keep() : heap_.Release();
  }

 private:
  // The plain ones come in a row, since a switch costs as much as many runs.
  static constexpr uint64_t kPeriod = 8192;
  static constexpr uint64_t kPlainMutants = 64;

  KeptHeap heap_;
  bool has_fast_paths_ = false;
  bool is_fast_ = false;
  uint64_t mutants_ = 0;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_EXEC_RUN_POLICY_H_
