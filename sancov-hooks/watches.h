#ifndef CEREBRO_SANCOV_HOOKS_WATCHES_H_
#define CEREBRO_SANCOV_HOOKS_WATCHES_H_

#include <cstddef>
#include <cstdint>

#include "sancov-hooks/compare_log.h"

// Compare sites whose operands the engine wants in every run, in kWatch mode.

namespace cerebro::hooks {

// A watched compare of a checksum found its operands different.
struct Mismatch {
  static constexpr size_t kMaxSize = 64;

  uint32_t ordinal;  // How many watched checks came before it in the run.
  uint8_t check;     // The index of its site.
  uint8_t size;      // 0 for integers, which take eight bytes.
  uint8_t operands[2][kMaxSize];
};

// What one run showed of one compare site.
struct Gauge {
  static constexpr uint64_t kFar = UINT64_MAX;

  uint64_t calls;
  // By how little the second operand has been below the first, and above it.
  // Equal operands make both 0.
  uint64_t slack[2];
};

struct Watches {
  static constexpr size_t kMaxChecks = 24;
  static constexpr size_t kMaxNear = 12;

  // Return addresses. The engine sets them between runs, and calls Reindex().
  uintptr_t checks[kMaxChecks];  // The unused ones are 0, and come last.
  uintptr_t gauged;
  uintptr_t near[kMaxNear];  // The compares around an aimed line.
  size_t near_count;

  // The results, since Reset().
  uint32_t checks_run;
  BoundedList<Mismatch, 8> mismatches;
  Gauge gauge;
  Gauge near_gauges[kMaxNear];
  uint64_t near_digest;  // Of all that those have seen.

  bool MayHold(uintptr_t pc) const { return index[pc % sizeof(index)]; }

  void Reindex() {
    for (bool& is_taken : index) is_taken = false;
    for (uintptr_t pc : checks) index[pc % sizeof(index)] |= pc != 0;
    index[gauged % sizeof(index)] |= gauged != 0;
    for (size_t i = 0; i < near_count; ++i)
      index[near[i] % sizeof(index)] = true;
  }

  void Reset() {
    checks_run = 0;
    mismatches.Clear();
    gauge = {0, {Gauge::kFar, Gauge::kFar}};
    for (size_t i = 0; i < near_count; ++i) near_gauges[i] = gauge;
    near_digest = 0;
  }

  // Returns where to put the operands if `pc` is a check and they differ.
  Mismatch* OnCheck(uintptr_t pc, bool differ) {
    for (uint8_t i = 0; i < kMaxChecks && checks[i] != 0; ++i) {
      if (checks[i] != pc) continue;
      Mismatch* mismatch = differ ? mismatches.Append() : nullptr;
      if (mismatch != nullptr) {
        mismatch->ordinal = checks_run;
        mismatch->check = i;
      }
      ++checks_run;
      return mismatch;
    }
    return nullptr;
  }

  bool index[1024];
};

extern CEREBRO_HIDDEN Watches watches;

// How far apart two operands are, and which is the larger.
struct Slack {
  uint64_t distance;
  uint8_t side;  // As in Gauge::slack.
};

// By the shorter way round, so that signed and unsigned compares are alike.
inline Slack SlackOf(uint64_t first, uint64_t second, size_t width) {
  const int unused = 64 - 8 * width;
  const int64_t difference =
      static_cast<int64_t>((second - first) << unused) >> unused;
  return difference < 0 ? Slack{-static_cast<uint64_t>(difference), 0}
                        : Slack{static_cast<uint64_t>(difference), 1};
}

}  // namespace cerebro::hooks

#endif  // CEREBRO_SANCOV_HOOKS_WATCHES_H_
