#include "analyzer/lines/block_coverage.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"

namespace cerebro {
namespace {

using Block = FlowGraph::Block;
using Links = std::vector<uint32_t> Block::*;

constexpr size_t kMaxGates = 8;

// The first counters from `start` on. Sets `leaves` if there is a way out.
std::vector<uint32_t> FirstCounters(const FlowGraph& flow, uint32_t start,
                                    Links links, bool& leaves) {
  std::vector<uint32_t> counters;
  std::vector<uint32_t> waiting = {start};
  absl::flat_hash_set<uint32_t> seen = {start};
  while (!waiting.empty()) {
    const Block& block = flow.blocks[waiting.back()];
    waiting.pop_back();
    if (block.is_counted()) {
      counters.push_back(block.counter);
      continue;
    }
    leaves |= block.leaves;
    for (const uint32_t next : block.*links) {
      if (seen.insert(next).second) waiting.push_back(next);
    }
  }
  std::sort(counters.begin(), counters.end());
  return counters;
}

// Extends the marks to the blocks without a counter that they lead to.
void Spread(const FlowGraph& flow, Links links, std::vector<bool>& marks) {
  std::vector<uint32_t> waiting;
  for (uint32_t block = 0; block < marks.size(); ++block) {
    if (marks[block]) waiting.push_back(block);
  }
  while (!waiting.empty()) {
    const Block& block = flow.blocks[waiting.back()];
    waiting.pop_back();
    for (const uint32_t next : block.*links) {
      if (marks[next] || flow.blocks[next].is_counted()) continue;
      marks[next] = true;
      waiting.push_back(next);
    }
  }
}

}  // namespace

Witness WitnessOf(const FlowGraph& flow, uint32_t block) {
  bool leaves = false;
  Witness witness;
  witness.after = FirstCounters(flow, block, &Block::successors, leaves);
  if (leaves || flow.blocks[block].is_counted()) witness.after.clear();
  witness.before = FirstCounters(flow, block, &Block::predecessors, leaves);
  return witness;
}

bool BlockCoverage::HasRun(Spot spot) {
  if (!WasEntered(spot.function)) return false;
  const auto [entry, is_new] = blocks_.try_emplace(spot.function);
  std::vector<bool>& has_run = entry->second;
  if (!is_new) return has_run[spot.block];
  const FlowGraph& flow = map_.Flow(spot.function);
  std::vector<bool> leads_on;
  for (const Block& it : flow.blocks) {
    has_run.push_back(it.is_counted() &&
                      is_covered_(spot.function, it.counter));
    leads_on.push_back(it.is_counted() ? has_run.back() : it.leaves);
  }
  Spread(flow, &Block::successors, has_run);
  Spread(flow, &Block::predecessors, leads_on);
  for (size_t i = 0; i < has_run.size(); ++i)
    has_run[i] = has_run[i] && leads_on[i];
  return has_run[spot.block];
}

std::vector<Spot> BlockCoverage::GatesBefore(
    const std::vector<Spot>& spots,
    absl::FunctionRef<std::vector<Spot>(FunctionId)> callers,
    size_t max_steps) {
  absl::flat_hash_set<Spot> seen(spots.begin(), spots.end());
  std::vector<Spot> gates;
  for (std::vector<Spot> level = spots;
       !level.empty() && gates.empty() && seen.size() < max_steps;) {
    for (const Spot spot : std::exchange(level, {})) {
      std::vector<Spot> earlier;
      if (spot.block == 0) earlier = callers(spot.function);
      for (const uint32_t block : map_.BlockAt(spot).predecessors)
        earlier.push_back({spot.function, block});
      for (const Spot it : earlier) {
        if (seen.insert(it).second) (HasRun(it) ? gates : level).push_back(it);
      }
    }
  }
  gates.resize(std::min(gates.size(), kMaxGates));
  return gates;
}

}  // namespace cerebro
