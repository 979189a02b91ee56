#ifndef CEREBRO_ENGINE_EXEC_RUN_POLICY_H_
#define CEREBRO_ENGINE_EXEC_RUN_POLICY_H_

#include <cstddef>
#include <cstdint>

#include "engine/heap/fast_heap.h"
#include "engine/heap/kept_heap.h"
#include "engine/process/ending.h"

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
  RunPolicy(Channel& channel, const Limits& limits, bool may_be_fast)
      : channel_(channel), limits_(limits), may_be_fast_(may_be_fast) {}

  // Until then every run is plain. `random` places the plain mutants, so that a
  // worker which dies young has its share of them.
  void AllowFastPaths(uint64_t random);
  // How often a mutant has to run as a given input before it is kept.
  int confirmations() const {
    return !has_fast_paths_                                    ? 0
           : heap_ == nullptr && KeptHeap::MayHaveHadThreads() ? 2
                                                               : 1;
  }
  // How much memory the fast paths may hold that the target has freed.
  size_t held_bytes() const {
    return heap_ != nullptr  ? heap_->pool_bytes()
           : has_fast_paths_ ? KeptHeap::kMostBytes
                             : 0;
  }

  // Call once before each run. If it is true, Switch() has to follow.
  bool NeedsSwitch(Origin origin) {
    return is_fast_ != (has_fast_paths_ && origin == Origin::kMutant &&
                        mutants_++ % kPeriod < kPeriod - kPlainMutants);
  }
  void Switch();
  // For an input whose trailer asks for the fast heap. Returns false if there
  // is none.
  bool ForceFastHeap();
  // Of the run that is about to begin or has just ended; null if it is ASan's.
  FastHeap* fast_heap() const { return is_fast_ ? heap_ : nullptr; }

 private:
  // The plain ones come in a row, since a switch costs as much as many runs.
  static constexpr uint64_t kPeriod = 8192;
  static constexpr uint64_t kPlainMutants = 64;

  void StartFastHeap();

  Channel& channel_;
  const Limits limits_;
  const bool may_be_fast_;
  FastHeap* heap_ = nullptr;
  KeptHeap kept_heap_;
  bool has_fast_paths_ = false;
  bool is_fast_ = false;
  bool drops_fake_stack_ = false;
  uint64_t mutants_ = 0;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_EXEC_RUN_POLICY_H_
