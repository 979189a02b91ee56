#ifndef CEREBRO_ENGINE_EXEC_CALL_PATCHER_H_
#define CEREBRO_ENGINE_EXEC_CALL_PATCHER_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "sancov-hooks/loaded_object.h"

namespace cerebro {

// Turns the target's calls to the compare hooks into no-ops, and back. Even a
// hook that returns at once costs a call, and those add up to a third of a
// typical target's time.
//
// Only the opcode changes: `call rel32` becomes `test eax, imm32`, which is as
// long and sets only flags that a call may clobber. So there is no moment at
// which the code is invalid.
//
// It gives up for good, leaving the calls in place, when the code cannot be
// made writable or the target has a thread that outlives a run.
class CallPatcher {
 public:
  explicit CallPatcher(bool enabled);

  bool enabled() const { return enabled_; }

  // Call these between runs. RemoveCalls() also takes in the sites that the
  // hooks have learned since the last time.
  void RemoveCalls();
  void RestoreCalls();

  // RemoveCalls() leaves the calls with these return addresses in place, and no
  // others.
  void Spare(std::vector<uintptr_t> return_addresses);

 private:
  // The code of one loaded object.
  struct Segment {
    hooks::LoadedObject object;
    uintptr_t begin;
    uintptr_t end;
    size_t module;  // One of the object's, to tell when it is unloaded.
    uint32_t load_count;
    std::vector<uint8_t*> calls;
    absl::flat_hash_set<const uint8_t*> known_calls;
    bool is_writable = false;  // Known since the last run.
  };

  void ForgetUnloadedCode();
  Segment* SegmentFor(uintptr_t call);
  void Learn(uintptr_t return_address);
  void WriteAll(uint8_t opcode);
  void WriteSpared(uint8_t opcode);
  void GiveUp();

  bool enabled_;
  bool calls_removed_ = false;
  size_t sites_learned_ = 0;
  std::vector<Segment> segments_;
  std::vector<uintptr_t> spared_;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_EXEC_CALL_PATCHER_H_
