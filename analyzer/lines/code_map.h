#ifndef CEREBRO_ANALYZER_LINES_CODE_MAP_H_
#define CEREBRO_ANALYZER_LINES_CODE_MAP_H_

#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "analyzer/binary/flow_graph.h"
#include "analyzer/lines/line_table.h"
#include "analyzer/model/call_graph.h"

namespace cerebro {

// One block of the program.
struct Spot {
  FunctionId function;
  uint32_t block;

  auto operator<=>(const Spot&) const = default;
  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, Spot it) {
    return Hash::combine(std::move(hash), it.function, it.block);
  }
};

// The blocks and source lines of a program's instrumented functions, read from
// its files as they are asked for. Addresses are those of the objects' images.
class CodeMap {
 public:
  struct Function {
    std::string symbol;
    const ObjectFile* object = nullptr;  // Null if its file is of no use.
    uintptr_t address = 0;
    uint32_t size = 0;
  };

  const ObjectFile* AddObject(std::unique_ptr<ObjectFile> object);
  // After all objects, in the order of their ids. `offset` is an address in the
  // file.
  void AddFunction(std::string symbol, const ObjectFile* object,
                   uint64_t offset);

  const std::vector<std::unique_ptr<ObjectFile>>& objects() const {
    return objects_;
  }
  const std::vector<Function>& functions() const { return functions_; }
  LineTable& lines() { return lines_; }

  // Null outside all objects.
  const ObjectFile* ObjectAt(uintptr_t address) const;
  // The one that holds `address`, or that an import there names; or none.
  FunctionId FunctionAt(uintptr_t address) const;

  // Empty if the function has no known counters, or does not disassemble.
  const FlowGraph& Flow(FunctionId id);
  const FlowGraph::Block& BlockAt(Spot spot) {
    return Flow(spot.function).blocks[spot.block];
  }
  // Of any function, also one that is not instrumented. It is not kept.
  FlowGraph ReadFlow(const ObjectFile& object, uintptr_t address, size_t size);

  // The line of the branch that ends a block, in the user's code.
  SourceLine ConditionOf(Spot spot);
  // The calls on that line which lead up to the branch, the nearest first.
  std::vector<FlowGraph::Call> CallsOfCondition(Spot spot);

  // A line of the source, as CodeOf() has it; empty if that cannot be read.
  std::string CodeAt(SourceLine line);

 private:
  Callee KindOf(const ObjectFile& object, uintptr_t callee);

  std::vector<std::unique_ptr<ObjectFile>> objects_;
  LineTable lines_;
  std::vector<Function> functions_;
  std::vector<std::unique_ptr<FlowGraph>> flows_;
  absl::flat_hash_map<uintptr_t, FunctionId> by_address_;
  absl::flat_hash_map<std::string, FunctionId> by_symbol_;
  absl::flat_hash_map<uintptr_t, Callee> callees_;
  absl::flat_hash_map<uint32_t, std::vector<std::string>> sources_;
};

}  // namespace cerebro

#endif  // CEREBRO_ANALYZER_LINES_CODE_MAP_H_
