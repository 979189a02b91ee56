#ifndef CEREBRO_SANCOV_HOOKS_STACK_SCRUB_H_
#define CEREBRO_SANCOV_HOOKS_STACK_SCRUB_H_

#include <cstddef>
#include <cstdint>

#include "sancov-hooks/hook_mode.h"

// In a mode with kScrub, each compare hook overwrites the stack below its
// caller. So a later call finds that in its variables, and not what earlier
// calls have left.

namespace cerebro::hooks {

struct Scrub {
  static constexpr size_t kBytes = 1024;
  // A long run has by then been nearly everywhere that it will be.
  static constexpr uint64_t kMaxCompares = 200000;

  // The bytes of a run are counted. Those before `limit` are given `value`. The
  // others are zeroed, or if that is zero, are left alone.
  uint64_t position;
  uint64_t limit;
  uint8_t value;
  void* thread;  // No other is scrubbed.
  // Set by the scrub that has the last byte before the limit.
  volatile uint8_t* last_byte;
  uint64_t last_end;  // Its `position` afterwards.
};

extern CEREBRO_HIDDEN Scrub scrub;

// It calls nothing, and so leaves no frame of its own in the way.
CEREBRO_HIDDEN void ScrubStack();

}  // namespace cerebro::hooks

#endif  // CEREBRO_SANCOV_HOOKS_STACK_SCRUB_H_
