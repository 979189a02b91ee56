#ifndef CEREBRO_SANCOV_HOOKS_OBSERVATIONS_H_
#define CEREBRO_SANCOV_HOOKS_OBSERVATIONS_H_

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "sancov-hooks/hook_mode.h"

// What each compare has seen in all runs in kObserve mode, for a report to
// show.

namespace cerebro::hooks {

struct Observation {
  static constexpr size_t kMaxText = 22;
  enum Kind : uint8_t { kIntegers, kSwitch, kTexts };

  // For text, the numbers are those of a hash, and `text` is the first seen.
  struct Operand {
    int64_t first;
    int64_t low;
    int64_t high;
    uint8_t size;
    uint8_t text[kMaxText];
  };

  uintptr_t pc;  // The return address.
  // Where that is, as the engine finds out later.
  uint32_t function;
  uint32_t offset;
  uint32_t runs;
  uint32_t last_run;
  Kind kind;
  bool varies;  // Some run has seen what the first did not.
  Operand operands[2];
};

// Starts as zeros.
struct Observations {
  static constexpr size_t kCapacity = size_t{1} << 15;

  std::atomic<uint32_t> located;  // Those below have their function.
  Observation items[kCapacity];
};

// Null unless the engine wants them.
extern CEREBRO_HIDDEN Observations* observations;

size_t ObservedCount();

// By a hash of the site: its calls in this run. The engine clears it.
extern CEREBRO_HIDDEN uint8_t observed_calls[8192];

// A long loop is looked at in its first rounds, and then now and again.
inline bool IsInSample(uintptr_t pc) {
  constexpr uint8_t kFirst = 64;
  uint8_t& calls = observed_calls[pc % sizeof(observed_calls)];
  if (++calls == 2 * kFirst) calls = kFirst;
  return calls <= kFirst;
}

// Returns the entry if it is new, so that the caller can add the text.
Observation* Observe(uintptr_t pc, Observation::Kind kind, int64_t value,
                     int64_t other);

}  // namespace cerebro::hooks

#endif  // CEREBRO_SANCOV_HOOKS_OBSERVATIONS_H_
