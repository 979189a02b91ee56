#ifndef CEREBRO_ENGINE_DETECT_TRIALS_H_
#define CEREBRO_ENGINE_DETECT_TRIALS_H_

#include <cstdint>
#include <functional>
#include <string>

#include "absl/strings/string_view.h"
#include "engine/detect/code_roles.h"
#include "engine/detect/taps.h"
#include "engine/detect/trial_memory.h"
#include "engine/exec/executor.h"
#include "engine/exec/trailer.h"
#include "engine/exec/witness.h"

namespace cerebro {

// Runs the trials of -detect: plain runs that a Tamperer has a hand in. The
// search and the replay of a finding's file go through the same code.
class Trials {
 public:
  struct Plan {
    Tamperer* tamperer = nullptr;
    const Trailer* trailer = nullptr;  // For the input's file, if it is blamed.
    bool scrubs_stack = false;         // That takes all hook calls.
    bool checks_leaks = false;         // Otherwise they are ignored.
  };
  // Called before each run.
  using HookSwitch = std::function<void(bool needs_hooks)>;

  // Installs the taps.
  Trials(Executor& executor, HookSwitch switch_hooks);

  // For a search. `goes_on` returns false once that is over.
  void Share(const BinaryModel& binary, TrialMemory& memory,
             std::function<bool()> goes_on);
  // Null in a replay.
  TrialMemory* memory() const { return memory_; }
  bool GoesOn() const { return !goes_on_ || goes_on_(); }

  // Leaves the counters with the hits of this run alone.
  void Run(absl::string_view body, const Plan& plan);

  // Until the run is over, a failure is the detector's finding. `trigger` says
  // what was done, as in "a failed allocation", and may be empty. The run hangs
  // once it has taken `seconds`.
  void Blame(Detector detector, fuzzer::Witness& witness,
             absl::string_view trigger, int64_t seconds);
  // The time for a run that takes `micros` when it is left alone.
  static int64_t SecondsFor(int64_t micros);
  // Ends the worker with a finding that no run has crashed for.
  [[noreturn]] void Report(absl::string_view body, const Trailer& trailer,
                           Detector detector, Ending ending,
                           fuzzer::Witness& witness);

  // For the log, once in a search. A replay logs it itself.
  void Note(absl::string_view line) const;

  bool can_tap_malloc() const { return can_tap_malloc_; }
  CodeRoles& roles() { return roles_; }
  Contexts& contexts() { return contexts_; }
  const Limits& limits() const { return executor_.options().handlers.limits; }
  size_t input_capacity() const {
    return executor_.channel().inputs.capacity() - Trailer::kMaxSize;
  }
  uint64_t bytes_run() const { return bytes_run_; }

 private:
  Executor& executor_;
  const HookSwitch switch_hooks_;
  uint32_t module_changes_ = 0;
  bool can_tap_malloc_ = false;
  TrialMemory* memory_ = nullptr;
  std::function<bool()> goes_on_;
  CodeRoles roles_{executor_};
  Contexts contexts_;
  uint64_t bytes_run_ = 0;
};

// Does what the trailer of a finding's file asks for. The body has passed.
void ReplayTrial(Trials& trials, absl::string_view body,
                 const Trailer& trailer);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_DETECT_TRIALS_H_
