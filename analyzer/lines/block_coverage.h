#ifndef CEREBRO_ANALYZER_LINES_BLOCK_COVERAGE_H_
#define CEREBRO_ANALYZER_LINES_BLOCK_COVERAGE_H_

#include <compare>
#include <cstdint>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "analyzer/lines/code_map.h"

// Clang gives no counter to a block whose runs follow from those of others.
// Such a block has run if a counter on some way to it has, and one on some way
// from it, unless that way can leave the function first.

namespace cerebro {

// The counters of a function that tell whether one of its blocks has run.
struct Witness {
  std::vector<uint32_t> before;
  std::vector<uint32_t> after;  // Empty if none is needed.

  auto operator<=>(const Witness&) const = default;
};

Witness WitnessOf(const FlowGraph& flow, uint32_t block);

// Which blocks of a program have run. Each function is worked out once.
class BlockCoverage {
 public:
  using IsCovered = std::function<bool(FunctionId, uint32_t counter)>;

  // `map` must outlive this object.
  BlockCoverage(CodeMap& map, IsCovered is_covered)
      : map_(map), is_covered_(std::move(is_covered)) {}

  CodeMap& map() const { return map_; }
  bool WasEntered(FunctionId id) const { return is_covered_(id, 0); }
  bool HasRun(Spot spot);

  // The blocks that have run and are the fewest steps away from `spots`, which
  // have not. `callers` gives the blocks that lead into a function. The search
  // gives up after `max_steps` blocks.
  std::vector<Spot> GatesBefore(
      const std::vector<Spot>& spots,
      absl::FunctionRef<std::vector<Spot>(FunctionId)> callers,
      size_t max_steps);

 private:
  CodeMap& map_;
  const IsCovered is_covered_;
  absl::flat_hash_map<FunctionId, std::vector<bool>> blocks_;
};

}  // namespace cerebro

#endif  // CEREBRO_ANALYZER_LINES_BLOCK_COVERAGE_H_
