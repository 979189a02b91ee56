#include "engine/run/probe.h"

#include <map>
#include <set>

namespace cerebro {
namespace {

// A tally looks up about this many edges for each run.
constexpr size_t kEdgesPerRun = 96;

}  // namespace

Probe::Probe(const BinaryModel& binary, CodeMap& map,
             const std::vector<Spot>& spots) {
  std::set<Witness> witnesses;
  for (const Spot spot : spots) {
    const EdgeId first = binary.FirstEdgeOf(spot.function);
    if (first == kNoEdge) continue;
    Witness witness = WitnessOf(map.Flow(spot.function), spot.block);
    for (uint32_t& it : witness.before) it += first;
    for (uint32_t& it : witness.after) it += first;
    witnesses.insert(std::move(witness));
  }
  witnesses_.assign(witnesses.begin(), witnesses.end());
}

std::vector<EdgeId> Probe::SurestEdges() const {
  std::set<EdgeId> edges;
  for (const Witness& it : witnesses_) {
    const std::vector<EdgeId>& own = it.after.empty() ? it.before : it.after;
    edges.insert(own.begin(), own.end());
  }
  return {edges.begin(), edges.end()};
}

size_t Probe::EdgeCount() const {
  size_t count = 0;
  for (const Witness& it : witnesses_)
    count += it.before.size() + it.after.size();
  return count;
}

Tally::Tally(const BinaryModel& binary, Aim& aim, absl::Span<uint64_t> runs)
    : runs_(runs) {
  std::map<Probe, std::vector<uint32_t>> lines;
  for (const std::vector<uint32_t>& place : aim.places) {
    for (const uint32_t line : place)
      lines[Probe(binary, aim.map, aim.lines[line].spots)].push_back(line);
  }
  lines_.assign(lines.begin(), lines.end());
  size_t edges = 0;
  for (const auto& [probe, own] : lines_) edges += probe.EdgeCount();
  stride_ += edges / kEdgesPerRun;
}

void Tally::Add(const CoverageMap& coverage, uint32_t runs) const {
  for (const auto& [probe, lines] : lines_) {
    if (!probe.IsHit(coverage)) continue;
    for (const uint32_t line : lines) runs_[line] += runs;
  }
}

}  // namespace cerebro
