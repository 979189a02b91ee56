#ifndef CEREBRO_ENGINE_EXEC_CALL_PATCHER_H_
#define CEREBRO_ENGINE_EXEC_CALL_PATCHER_H_

#include <pthread.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "engine/exec/call_sites.h"
#include "sancov-hooks/idle_calls.h"
#include "sancov-hooks/loaded_object.h"

namespace cerebro {

// Turns the target's calls to the compare hooks into no-ops, and back. Even a
// hook that returns at once costs a call, and those add up to a third of a
// typical target's time.
//
// Only calls that hooks::idle_calls lists are switched off. So the work follows
// the code that runs between two calls of RestoreCalls(), not the program's
// size.
//
// Other threads may run meanwhile. The patcher gives up for good, leaving the
// calls in place, when the code cannot be made writable. Call it between runs;
// in a long run of the same thread, the hooks have it switch off the busiest
// calls at once.
class CallPatcher {
 public:
  explicit CallPatcher(bool enabled);
  CallPatcher(const CallPatcher&) = delete;
  CallPatcher& operator=(const CallPatcher&) = delete;
  ~CallPatcher() { hooks::idle_calls.on_urgent = nullptr; }

  bool enabled() const { return hooks::idle_calls.on_urgent != nullptr; }

  // Before each run that does not need all calls.
  void RemoveIdleCalls() {
    if (hooks::idle_calls.overdue >= hooks::IdleCalls::kWorthAnEdit)
      RemoveListedCalls();
    if (++runs_ == next_no_ops_run_) MakeNoOpsOfRemovedCalls();
  }
  // Also forgets which calls have been idle since the last removal.
  void RestoreCalls();

  // The calls with these return addresses stay in place, and no others.
  void Spare(std::vector<uintptr_t> return_addresses);

 private:
  // The code of one loaded object.
  struct Segment {
    hooks::LoadedObject object;
    uintptr_t begin;
    uintptr_t end;
    size_t module;  // One of the object's, to tell when it is unloaded.
    uint32_t load_count;
    std::vector<OffCall> removed;
    size_t no_ops = 0;         // The first of those have had MakeNoOps().
    bool is_writable = false;  // Known since the last run.

    bool IsLoaded() const;
    bool MakeWritable();
    // Switches on the calls from the `first` to before the `last`.
    void Restore(size_t first, size_t last);
  };

  void Edit(absl::FunctionRef<void()> edit);
  void RemoveListedCalls();
  void MakeNoOpsOfRemovedCalls();
  static void RemoveUrgentCall(uintptr_t return_address);
  bool Remove(Segment& segment, uintptr_t return_address);
  Segment* KnownSegmentFor(uintptr_t call);
  Segment* SegmentFor(uintptr_t call);

  static inline CallPatcher* active_;
  const pthread_t thread_ = pthread_self();
  std::atomic<bool> is_editing_ = false;  // Against a signal's handler.
  // A real no-op gains a few percent, and takes more stores to make and undo.
  static constexpr uint64_t kRunsUntilNoOps = 128;
  uint64_t runs_ = 0;  // Since the calls were restored.
  uint64_t next_no_ops_run_ = kRunsUntilNoOps;
  bool has_removed_calls_ = false;
  std::vector<Segment> segments_;
  std::vector<uintptr_t> spared_;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_EXEC_CALL_PATCHER_H_
