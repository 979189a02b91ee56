#ifndef CEREBRO_ENGINE_EXEC_CALL_PATCHER_H_
#define CEREBRO_ENGINE_EXEC_CALL_PATCHER_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "analyzer/binary/machine_code.h"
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
// A change is one store that leaves a valid instruction, so other threads may
// run meanwhile. The patcher gives up for good, leaving the calls in place,
// when the code cannot be made writable. Call it between runs.
class CallPatcher {
 public:
  explicit CallPatcher(bool enabled);
  CallPatcher(const CallPatcher&) = delete;
  CallPatcher& operator=(const CallPatcher&) = delete;
  ~CallPatcher() { hooks::idle_calls.are_noted = false; }

  bool enabled() const { return hooks::idle_calls.are_noted; }

  void RemoveIdleCalls() {
    if (hooks::idle_calls.listed.size() > 0) RemoveListedCalls();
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
    // By address, what each call that is off began with.
    absl::flat_hash_map<uintptr_t, CodeUnit> removed;
    bool is_writable = false;  // Known since the last run.

    bool MakeWritable();
    void Restore(uintptr_t call, CodeUnit unit);
  };

  void Edit(absl::FunctionRef<void()> edit);
  void RemoveListedCalls();
  bool Remove(uintptr_t return_address);
  Segment* SegmentFor(uintptr_t call);

  bool has_removed_calls_ = false;
  std::vector<Segment> segments_;
  std::vector<uintptr_t> spared_;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_EXEC_CALL_PATCHER_H_
