#include "engine/search/block_worth.h"

#include <algorithm>
#include <utility>

namespace cerebro {
namespace {

// Code further behind a branch has branches of its own in the way.
constexpr size_t kMaxNodesBehind = 64;
// A check is where a memory error shows, even in code that is fully covered.
constexpr float kWorthOfCheck = 0.1F;
constexpr uint32_t kMaxChecks = 16;

}  // namespace

std::vector<float> BlockWorths(
    const BlockGraph& graph, const std::vector<bool>& is_covered,
    absl::FunctionRef<double(FunctionId)> uncovered_below, bool counts_checks) {
  const std::vector<BlockGraph::Node>& nodes = graph.nodes;
  // An uncovered node goes to those at the innermost branch before it, which
  // are the ones with the fewest rivals.
  std::vector<size_t> fewest(nodes.size(), SIZE_MAX);
  std::vector<uint32_t> sharers(nodes.size());
  for (size_t node = 0; node < nodes.size(); ++node) {
    if (!is_covered[node]) continue;
    const size_t count = nodes[node].rivals.size();
    for (const uint32_t rival : nodes[node].rivals) {
      if (is_covered[rival] || count > fewest[rival]) continue;
      sharers[rival] =
          std::exchange(fewest[rival], count) == count ? sharers[rival] + 1 : 1;
    }
  }

  std::vector<float> shares(nodes.size());
  std::vector<size_t> last_search(nodes.size(), SIZE_MAX);
  for (size_t start = 0; start < nodes.size(); ++start) {
    if (sharers[start] == 0) continue;
    double behind = 0;
    std::vector<size_t> reached = {last_search[start] = start};
    for (size_t i = 0; i < std::min(reached.size(), kMaxNodesBehind); ++i) {
      behind += 1;
      for (const FunctionId callee : nodes[reached[i]].callees)
        behind += uncovered_below(callee);
      for (const uint32_t next : nodes[reached[i]].successors) {
        if (!is_covered[next] &&
            std::exchange(last_search[next], start) != start)
          reached.push_back(next);
      }
    }
    shares[start] = behind / sharers[start];
  }

  std::vector<float> worths(nodes.size());
  for (size_t node = 0; node < nodes.size(); ++node) {
    if (!is_covered[node]) continue;
    for (const uint32_t rival : nodes[node].rivals) {
      if (fewest[rival] == nodes[node].rivals.size())
        worths[node] += shares[rival];
    }
    if (counts_checks)
      worths[node] +=
          kWorthOfCheck * std::min(nodes[node].sanitizer_checks, kMaxChecks);
  }
  return worths;
}

}  // namespace cerebro
