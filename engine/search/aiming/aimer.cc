#include "engine/search/aiming/aimer.h"

#include <algorithm>

namespace cerebro {
namespace {

// A gate is charged for this many times its work, and more while it holds, so
// that the ordinary search can find another way.
constexpr double kCostOfGate = 3;
constexpr double kTurnsPerCostOfGate = 32;
// For a place that has no goal or no seed.
constexpr double kCostOfIdling = 64;

// Reading the whole program takes about this long for a byte, and
// may take as long as the search so far.
constexpr Ticks kCostOfReadByte = 100;

}  // namespace

Aimer::Aimer(const Search& search)
    : search_(search),
      aim_(*search.state.aim),
      gate_finder_(search.state.program.model()),
      time_to_read_all_(search.slice.runner.Lap()),
      lines_(aim_.lines.size()),
      places_(aim_.places.size()) {
  for (const CodeMap::Function& it : aim_.map.functions())
    time_to_read_all_ += kCostOfReadByte * it.size;
  // In another order in each worker.
  const auto shuffle = [&](StrideScheduler& shares) {
    for (StrideScheduler::Arm& arm : shares.arms)
      arm.debt = search.random.Below(1 << 20) / 1e6;
  };
  shuffle(places_);
  for (const std::vector<uint32_t>& lines : aim_.places)
    shuffle(lines_of_places_.emplace_back(lines.size()));
}

Goal* Aimer::Next() {
  const auto alike = [](size_t) { return 1.0; };
  place_ = places_.Next(alike, 0);
  line_of_place_ = lines_of_places_[place_].Next(alike, 0);
  return GoalOf(aim_.places[place_][line_of_place_]);
}

void Aimer::Charge(const Goal* goal, double time) {
  const double factor = goal == nullptr ? kCostOfIdling
                        : goal->is_gate()
                            ? kCostOfGate + goal->turns() / kTurnsPerCostOfGate
                            : 1;
  lines_of_places_[place_].Charge(line_of_place_, factor * time);
  // A place is not put back for one line that is hard to get to.
  const bool is_alone = aim_.places[place_].size() == 1;
  places_.Charge(
      place_, time * (is_alone ? factor : std::min(factor, 4 * kCostOfGate)));
}

Goal* Aimer::NextEarly() {
  const size_t line = next_early_line_++ % lines_.size();
  if (search_.peers.line_runs()[line] == 0 || aim_.lines[line].spots.empty())
    return nullptr;
  Goal* const goal = GoalOf(line);
  return goal != nullptr && !goal->is_gate() ? goal : nullptr;
}

Goal* Aimer::GoalOf(uint32_t index) {
  Line& line = lines_[index];
  const SearchState& state = search_.state;
  const bool may_read_all = search_.slice.runner.now() > time_to_read_all_;
  if ((line.goal != nullptr && !line.goal->is_gate()) ||
      (line.covered_edges == state.coverage.covered_edges() &&
       (line.goal != nullptr || line.has_read_all == may_read_all)))
    return line.goal;
  line.covered_edges = state.coverage.covered_edges();
  line.has_read_all = may_read_all;
  BlockCoverage coverage(aim_.map, state.CoveredCounters());
  std::vector<Spot> spots = aim_.lines[index].spots;
  const bool is_gate = std::none_of(
      spots.begin(), spots.end(), [&](Spot it) { return coverage.HasRun(it); });
  if (is_gate) spots = gate_finder_.GatesBefore(spots, coverage, may_read_all);
  if (spots.empty()) return line.goal = nullptr;
  std::unique_ptr<Goal>& goal =
      goals_[{Probe(state.program.binary(), aim_.map, spots), is_gate}];
  if (goal == nullptr) goal = std::make_unique<Goal>(search_, spots, is_gate);
  return line.goal = goal.get();
}

}  // namespace cerebro
