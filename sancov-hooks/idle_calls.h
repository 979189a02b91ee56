#ifndef CEREBRO_SANCOV_HOOKS_IDLE_CALLS_H_
#define CEREBRO_SANCOV_HOOKS_IDLE_CALLS_H_

#include <cstddef>
#include <cstdint>

#include "sancov-hooks/compare_log.h"
#include "sancov-hooks/hook_mode.h"

namespace cerebro::hooks {

// Finds the hook calls that are worth switching off: those that have been made
// for nothing so often that a change of the code would have cost no more.
//
// Sites may share a count. The one that fills it is listed, and the others have
// their turn once it has been emptied.
struct IdleCalls {
  static constexpr size_t kCounts = size_t{1} << 16;
  static constexpr uint8_t kEnough = 6;
  // So many calls of listed sites pay for an edit of the code between two runs,
  static constexpr uint32_t kWorthAnEdit = 512;
  // and so many show a run too long to wait for.
  static constexpr uint32_t kUrgent = 4096;

  // For a call that is of no use.
  void Note(uintptr_t pc) {
    uint8_t& count = counts[pc % kCounts];
    auto* const urge = on_urgent;
    if (urge == nullptr) return;
    if (count >= kEnough) {
      if (++overdue >= kUrgent) urge(pc);
    } else if (++count == kEnough) {
      if (uintptr_t* entry = listed.Append()) *entry = pc;
    }
  }
  void Forget(uintptr_t pc) { counts[pc % kCounts] = 0; }

  // Null while calls are not noted. It has to lower `overdue`.
  void (*on_urgent)(uintptr_t return_address);
  uint32_t overdue;  // Calls that were made with a full count.
  uint8_t counts[kCounts];
  BoundedList<uintptr_t, kCounts> listed;  // Return addresses.
};

extern CEREBRO_HIDDEN IdleCalls idle_calls;

}  // namespace cerebro::hooks

#endif  // CEREBRO_SANCOV_HOOKS_IDLE_CALLS_H_
