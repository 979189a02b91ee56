#ifndef CEREBRO_ENGINE_EXEC_EXECUTOR_H_
#define CEREBRO_ENGINE_EXEC_EXECUTOR_H_

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "absl/strings/string_view.h"
#include "engine/base/clock.h"
#include "engine/exec/crash_handlers.h"
#include "engine/exec/run_policy.h"
#include "engine/process/channel.h"

namespace cerebro {

using TargetFunction = int (*)(const uint8_t* data, size_t size);

// Runs inputs through the target, in this process. A run that fails does not
// return. There is one executor in a process.
class Executor {
 public:
  struct Options {
    fuzzer::HandlerOptions handlers;
    bool detect_leaks = true;
    bool fast_heap = true;
    int64_t purge_interval_seconds = 1;  // Below 0: never.
    // The harness's source file, if the target is not in it.
    const char* harness_file = nullptr;
  };

  struct Result {
    bool accepted;       // The target did not return -1.
    size_t stack_bytes;  // How deep its stack went.
  };

  // Installs the crash handlers.
  Executor(TargetFunction target, Channel& channel, const Options& options);

  // `hook_mode` is what the compare hooks do meanwhile. `input` must fit in
  // the channel, and may be the channel's own.
  Result Run(absl::string_view input, uint8_t hook_mode, Origin origin);
  // Runs it plainly, with the hooks idle and without counting the run.
  void RunAgain(absl::string_view input);
  // For an input whose trailer asks for the fast heap.
  void RepeatOnFastHeap(absl::string_view input);
  TargetFunction target() const { return target_; }
  TargetFunction SwapTarget(TargetFunction other) {
    return std::exchange(target_, other);
  }
  const Options& options() const { return options_; }
  RunPolicy& policy() { return policy_; }

  // A shallower stack counts as this deep. The target is then spared a branch
  // that it cannot predict in each function that goes deeper than any before.
  void SetLeastStackBytes(size_t bytes) { least_stack_bytes_ = bytes; }

  Origin origin() const { return origin_; }  // Of the latest run.
  // Of the parent of the coming mutants.
  void set_expected_time(Ticks time) { expected_time_ = time; }
  Ticks expected_time() const { return expected_time_; }
  uint64_t runs() const { return runs_; }

  bool detects_leaks() const { return detect_leaks_; }
  // Whether the last run allocated more blocks than it freed.
  bool suspects_leak() const { return suspects_leak_; }

  // Ends the worker if the last run leaked. With `rerun_first`, runs the input
  // again to rule out a cache that it has filled, which is far cheaper than
  // asking LeakSanitizer; that run is not counted.
  void CheckForLeak(bool rerun_first);
  // False for most runs of a target that keeps memory without leaking it.
  bool IsLeakCheckDue() const { return runs_ >= next_leak_check_; }

  // Calls `function(argument)` as a custom mutator that was given `input` and
  // `seed`.
  void RunCustomMutator(absl::string_view input, uint32_t seed,
                        void (*function)(void*), void* argument);

  bool needs_attention() const {
    return channel_.attention.load(std::memory_order_relaxed) != 0;
  }

  // Does what is due from time to time, and ends the worker if it has been
  // interrupted. Returns false once the work should stop.
  bool Attend();

  // Ends the worker if its memory has ever been over the limit.
  void CheckPeakMemory();

  Channel& channel() { return channel_; }

 private:
  void Publish(absl::string_view input);
  void FollowPolicy(Origin origin);
  Result Call(absl::string_view input, uint8_t hook_mode, bool fills_blocks);
  void RunUnwatched(Origin origin);
  void AskLeakSanitizer(bool rerun_first);
  void EnterUserCode(Phase phase);
  void LeaveUserCode();
  void NoteEngineMemory();
  void PurgeAllocator();

  TargetFunction target_;
  Channel& channel_;
  const Options options_;
  const bool exact_blocks_;
  const bool detect_leaks_;

  RunPolicy policy_;
  std::vector<uint8_t> buffer_;
  size_t buffer_used_ = 0;
  size_t largest_input_ = 0;
  size_t least_stack_bytes_ = 0;
  Origin origin_ = Origin::kGiven;
  Ticks expected_time_ = 0;
  uint64_t runs_ = 0;
  uint64_t calls_ = 0;
  bool suspects_leak_ = false;
  int clean_leak_checks_ = 0;
  uint64_t next_leak_check_ = 0;
  int64_t next_purge_micros_ = 0;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_EXEC_EXECUTOR_H_
