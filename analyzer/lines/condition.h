#ifndef CEREBRO_ANALYZER_LINES_CONDITION_H_
#define CEREBRO_ANALYZER_LINES_CONDITION_H_

#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "analyzer/lines/block_coverage.h"

namespace cerebro {

// What a compare has seen.
struct SeenValues {
  std::string values;  // As in "0 to 17 against 4096".
  int64_t runs = 0;
  bool varies = false;  // From run to run.
};
// By function, and the offset in it behind the call to the hook.
using SeenCompares = std::map<std::pair<FunctionId, uint32_t>, SeenValues>;

// A branch that has run, and has a side that has not.
struct Condition {
  enum Effect : uint8_t {
    kUnseen,   // No hook has shown its values.
    kPointer,  // It is a call through a pointer, and no branch.
    kFewRuns,
    kResult,  // It tests what `callee` returns, which has not varied.
    kNone,
    kAllocation,  // It tests whether `callee` has failed to allocate.
    kVaries,
    // In place of kUnseen or kNone, where the source shows a `setter`.
    kSetByBlocked,
    kSetOutOfReach,
    kSetByRun,
  };
  static constexpr const char* kEffectNames[] = {
      "unseen",    "pointer",        "unknown",
      "result",    "none",           "allocation",
      "varies",    "set-by-blocked", "set-out-of-reach",
      "set-by-run"};

  // Whether the input has an effect on it, and what to do.
  std::string Advice() const;

  SourceLine line;
  std::string function;  // A short name.
  SeenValues seen;
  Effect effect = kUnseen;
  std::string callee;
  std::string setter;  // As in "mode is set at a.c:12".
};

Condition DescribeGate(BlockCoverage& coverage, Spot gate,
                       const SeenCompares& compares);

}  // namespace cerebro

#endif  // CEREBRO_ANALYZER_LINES_CONDITION_H_
