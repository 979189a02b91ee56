#include "reporter/conditions.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "analyzer/lines/reach.h"
#include "engine/base/random.h"

namespace cerebro::reporter {
namespace {

constexpr int kEstimates = 16;
constexpr size_t kMaxNames = 5;

// The code that has not run, as far as the branches of the frontier lead to it.
class LockedCode {
 public:
  struct Node {
    Spot spot = {kNoFunction, 0};  // For a block.
    uintptr_t data = 0;            // For a table of pointers.
    std::vector<SourceLine> missed_lines = {};
    std::vector<uint32_t> next = {};
    std::vector<uint32_t> previous = {};
  };
  // All copies of one condition.
  struct Gates {
    uint32_t node;
    std::vector<Spot> spots;
  };

  LockedCode(BlockCoverage& coverage, const LineStates& states)
      : coverage_(coverage), map_(coverage.map()), states_(states) {
    for (FunctionId id = 0; id < map_.functions().size(); ++id) {
      if (!coverage.WasEntered(id)) continue;
      for (uint32_t block = 0; block < map_.Flow(id).blocks.size(); ++block) {
        if (coverage.HasRun({id, block})) ReadFrontier({id, block});
      }
    }
    for (uint32_t node = 0; node < nodes.size(); ++node) ReadLocked(node);
  }

  std::vector<Node> nodes;
  std::map<SourceLine, Gates> gates;

 private:
  void ReadFrontier(Spot spot) {
    const FlowGraph::Block& block = map_.BlockAt(spot);
    for (const uintptr_t address : block.mentions) NoteLive(address);
    if (block.successors.size() < 2) return;
    for (const uint32_t next : block.successors) {
      if (!IsLocked({spot.function, next})) continue;
      const SourceLine line = map_.ConditionOf(spot);
      if (line.line == 0) return;
      const auto [entry, is_new] = gates.try_emplace(line);
      if (is_new) entry->second.node = Add({});
      std::vector<Spot>& spots = entry->second.spots;
      if (spots.empty() || spots.back() != spot) spots.push_back(spot);
      Link(entry->second.node, NodeOf({spot.function, next}));
    }
  }

  // What running code points to is not behind a branch that points to it too.
  void NoteLive(uintptr_t address) {
    for (std::vector<uintptr_t> waiting = {address}; !waiting.empty();) {
      const uintptr_t next = waiting.back();
      waiting.pop_back();
      const ObjectFile& object = *map_.ObjectAt(next);
      const ObjectFile::Range data = object.DataAt(next);
      if (live_.insert(data.begin != 0 ? data.begin : next).second)
        ForEachPointer(object, data,
                       [&](uintptr_t it) { waiting.push_back(it); });
    }
  }

  bool IsLocked(Spot spot) {
    return !map_.BlockAt(spot).reports && !coverage_.HasRun(spot);
  }

  uint32_t Add(Node node) {
    nodes.push_back(std::move(node));
    return nodes.size() - 1;
  }
  uint32_t NodeOf(Spot spot) {
    const auto [entry, is_new] = blocks_.try_emplace(spot, nodes.size());
    return is_new ? Add({spot}) : entry->second;
  }
  void Link(uint32_t from, uint32_t to) {
    nodes[from].next.push_back(to);
    nodes[to].previous.push_back(from);
  }

  void LinkToCall(uint32_t from, uintptr_t address) {
    const FunctionId id = map_.FunctionAt(address);
    if (id != kNoFunction && !coverage_.WasEntered(id) &&
        !map_.Flow(id).blocks.empty())
      Link(from, NodeOf({id, 0}));
  }
  void LinkToMention(uint32_t from, uintptr_t address) {
    const uintptr_t data = map_.ObjectAt(address)->DataAt(address).begin;
    if (live_.contains(data != 0 ? data : address)) return;
    if (data == 0) return LinkToCall(from, address);
    const auto [entry, is_new] = tables_.try_emplace(data, nodes.size());
    Link(from, is_new ? Add({.data = data}) : entry->second);
  }

  void ReadLocked(uint32_t node) {
    if (const uintptr_t data = nodes[node].data; data != 0) {
      const ObjectFile& object = *map_.ObjectAt(data);
      return ForEachPointer(object, object.DataAt(data),
                            [&](uintptr_t it) { LinkToMention(node, it); });
    }
    const Spot spot = nodes[node].spot;
    if (spot.function == kNoFunction) return;
    const FlowGraph::Block& block = map_.BlockAt(spot);
    map_.lines().ForEachFrame(
        {block.address, block.end}, [&](SourceLine line, const std::string&) {
          const auto state = states_.find(line);
          if (state != states_.end() && state->second != LineState::kRan)
            nodes[node].missed_lines.push_back(line);
        });
    for (const uint32_t next : block.successors) {
      if (IsLocked({spot.function, next}))
        Link(node, NodeOf({spot.function, next}));
    }
    for (const FlowGraph::Call& call : block.calls)
      LinkToCall(node, call.callee);
    for (const uintptr_t address : block.mentions) LinkToMention(node, address);
  }

  BlockCoverage& coverage_;
  CodeMap& map_;
  const LineStates& states_;
  absl::flat_hash_map<Spot, uint32_t> blocks_;
  absl::flat_hash_map<uintptr_t, uint32_t> tables_;
  absl::flat_hash_set<uintptr_t> live_;
};

// To count what each node leads to would take quadratic time. So each line
// draws a random number, and a node learns the least that it leads to. The more
// lines, the smaller that is. Returns the sum over some draws.
std::vector<double> LeastDraws(const std::vector<LockedCode::Node>& nodes) {
  std::vector<double> sums(nodes.size());
  for (int round = 0; round < kEstimates; ++round) {
    std::vector<std::pair<double, uint32_t>> draws;
    for (uint32_t node = 0; node < nodes.size(); ++node) {
      double least = 1;
      for (const SourceLine it : nodes[node].missed_lines) {
        const uint64_t seed =
            (uint64_t{it.file} << 32 | it.line) * kEstimates + round;
        least = std::min(least, std::ldexp(Random(seed).Next(), -64));
      }
      draws.emplace_back(least, node);
    }
    std::sort(draws.begin(), draws.end());
    std::vector<bool> is_done(nodes.size());
    for (const auto& [draw, start] : draws) {
      for (std::vector<uint32_t> waiting = {start}; !waiting.empty();) {
        const uint32_t node = waiting.back();
        waiting.pop_back();
        if (is_done[node]) continue;
        is_done[node] = true;
        sums[node] += draw;
        waiting.insert(waiting.end(), nodes[node].previous.begin(),
                       nodes[node].previous.end());
      }
    }
  }
  return sums;
}

// Hands each node and each line to the first condition that asks.
class Claims {
 public:
  Claims(const LockedCode& code, const std::vector<Function>& functions)
      : nodes_(code.nodes), functions_(functions), is_taken_(nodes_.size()) {}

  void Take(uint32_t start, BlockingCondition& condition) {
    std::vector<uint32_t> reached = {start};
    for (size_t i = 0; i < reached.size(); ++i) {
      const LockedCode::Node& node = nodes_[reached[i]];
      for (const SourceLine line : node.missed_lines)
        condition.lines += taken_lines_.insert(line).second;
      if (node.spot.function != kNoFunction && node.spot.block == 0)
        AddFunction(functions_[node.spot.function], condition);
      for (const uint32_t next : node.next) {
        if (!is_taken_[next]) reached.push_back(next);
        is_taken_[next] = true;
      }
    }
  }

 private:
  static void AddFunction(const Function& function,
                          BlockingCondition& condition) {
    if (function.is_support) return;
    ++condition.functions;
    condition.is_in_finding |= function.is_in_finding;
    if (condition.nearest_seed.empty())
      condition.nearest_seed = function.nearest_seed;
    std::vector<std::string>& names = condition.first_functions;
    if (names.size() < kMaxNames &&
        std::find(names.begin(), names.end(), function.short_name) ==
            names.end())
      names.push_back(function.short_name);
  }

  const std::vector<LockedCode::Node>& nodes_;
  const std::vector<Function>& functions_;
  std::vector<bool> is_taken_;
  absl::flat_hash_set<SourceLine> taken_lines_;
};

}  // namespace

std::vector<BlockingCondition> RankConditions(
    BlockCoverage& coverage, const LineStates& states,
    const SeenCompares& compares, const std::vector<Function>& functions) {
  const LockedCode code(coverage, states);
  const std::vector<double> draws = LeastDraws(code.nodes);
  std::vector<const LockedCode::Gates*> order;
  order.reserve(code.gates.size());
  for (const auto& [line, gates] : code.gates) order.push_back(&gates);
  std::stable_sort(order.begin(), order.end(), [&](auto* a, auto* b) {
    return draws[a->node] < draws[b->node];
  });
  Claims claims(code, functions);
  std::vector<BlockingCondition> conditions;
  for (const LockedCode::Gates* gates : order) {
    BlockingCondition it;
    claims.Take(gates->node, it);
    if (it.lines == 0) continue;
    for (const Spot spot : gates->spots) {
      Condition copy = DescribeGate(coverage, spot, compares);
      if (it.condition.line.line == 0 || copy.effect > it.condition.effect)
        it.condition = std::move(copy);
    }
    it.place = {coverage.map().lines().files()[it.condition.line.file].path,
                it.condition.line.line};
    conditions.push_back(std::move(it));
  }
  std::stable_sort(conditions.begin(), conditions.end(),
                   [](auto& a, auto& b) { return a.lines > b.lines; });
  return conditions;
}

}  // namespace cerebro::reporter
