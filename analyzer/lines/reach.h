#ifndef CEREBRO_ANALYZER_LINES_REACH_H_
#define CEREBRO_ANALYZER_LINES_REACH_H_

#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "analyzer/lines/block_coverage.h"

namespace cerebro {

// The code that a harness might run: what has run, what runs at the start, and
// all that those call or hold a pointer to. It errs on the side of too much.
class Reach {
 public:
  // Reads all of that code. The map must outlive this object.
  explicit Reach(BlockCoverage& coverage);

  bool Has(FunctionId id) const { return functions_[id]; }

  // The blocks that call the function or mention its address, be it by way of
  // data or of code that is not instrumented.
  std::vector<Spot> Sources(FunctionId id) const;

 private:
  // A function or a variable, by the address at which it starts.
  struct Item {
    std::vector<Spot> spots;         // Those that name it,
    std::vector<uintptr_t> holders;  // and the other items that do.
  };

  Item* Add(uintptr_t address);
  void Read(uintptr_t address);

  CodeMap& map_;
  const BlockCoverage& coverage_;
  std::vector<bool> functions_;
  absl::flat_hash_map<uintptr_t, Item> items_;
  std::vector<uintptr_t> unread_;
};

// Visits what the block calls and mentions.
void ForEachTarget(const FlowGraph::Block& block,
                   absl::FunctionRef<void(uintptr_t)> visit);
// Visits the words of some data that point into their object.
void ForEachPointer(const ObjectFile& object, ObjectFile::Range data,
                    absl::FunctionRef<void(uintptr_t)> visit);

}  // namespace cerebro

#endif  // CEREBRO_ANALYZER_LINES_REACH_H_
