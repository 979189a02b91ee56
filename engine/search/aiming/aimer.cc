#include "engine/search/aiming/aimer.h"

#include <algorithm>

namespace cerebro {
namespace {

// The places together get this many times the scheduler's share.
constexpr double kAimedShare = 9;
// A gate is charged for this many times its work, and more while it holds, so
// that the ordinary search can find another way.
constexpr double kCostOfGate = 3;
constexpr double kTurnsPerCostOfGate = 32;
// For a place that has no goal or no seed.
constexpr double kCostOfIdling = 64;

// Of the time until the seeds are loaded.
constexpr double kEarlyShare = 0.5;

constexpr uint32_t kEnergy = 32;
// One turn in so many at a line that has been reached has all stages.
constexpr size_t kTurnsPerThorough = 6;
// Reading the whole program takes about this much counted cost for a byte, and
// may take as long as the search so far.
constexpr double kCostOfReadByte = 100;

}  // namespace

Aimer::Aimer(const Search& search)
    : search_(search),
      aim_(*search.state.aim),
      gate_finder_(search.state.program.model()),
      lines_(aim_.lines.size()),
      lines_of_places_(aim_.places.size()) {
  for (const CodeMap::Function& it : aim_.map.functions())
    code_bytes_ += it.size;
  // In another order in each worker.
  const auto tiny = [&] { return search.random.Below(1 << 20) / 1e6; };
  for (uint32_t place = 0; place < aim_.places.size(); ++place) {
    places_.emplace(tiny(), place);
    for (const uint32_t line : aim_.places[place])
      lines_of_places_[place].emplace(tiny(), line);
  }
  scheduler_account_ = 2;
}

Visit Aimer::Next() {
  first_work_ = search_.evaluator.Measure().work();
  is_of_place_ = places_.top().first < scheduler_account_;
  goal_ = is_of_place_
              ? GoalOf(lines_of_places_[places_.top().second].top().second)
              : nullptr;
  const std::optional<SeedId> seed =
      goal_ != nullptr ? goal_->PickSeed() : std::nullopt;
  if (!seed) {
    goal_ = nullptr;
    return {search_.state.scheduler.Next()};
  }
  Visit visit = {{*seed, kEnergy, kEnergy}};
  visit.goal = goal_;
  visit.is_thorough =
      goal_->is_gate() || search_.random.OneIn(kTurnsPerThorough);
  return visit;
}

void Aimer::OnTurnEnd() {
  const WorkMeter& meter = search_.evaluator.Measure();
  double work = std::max(meter.work() - first_work_, meter.per_run());
  if (!is_of_place_) {
    scheduler_account_ += kAimedShare * work / aim_.places.size();
    return;
  }
  double charged = work;
  if (goal_ == nullptr) {
    charged *= kCostOfIdling;
  } else {
    goal_->NoteWork(work);
    if (goal_->is_gate())
      charged *= kCostOfGate + goal_->turns() / kTurnsPerCostOfGate;
  }
  Charge(lines_of_places_[places_.top().second], charged);
  // A place is not put back for one line that is hard to get to.
  const bool is_alone = lines_of_places_[places_.top().second].size() == 1;
  Charge(places_,
         is_alone ? charged : std::min(charged, kCostOfGate * 4 * work));
}

std::optional<Visit> Aimer::NextEarly() {
  first_work_ = search_.evaluator.Measure().work();
  const size_t line = next_early_line_++ % lines_.size();
  if (early_work_ > kEarlyShare * first_work_ ||
      search_.peers.line_runs()[line] == 0 || aim_.lines[line].spots.empty())
    return std::nullopt;
  goal_ = GoalOf(line);
  const std::optional<SeedId> seed =
      goal_ != nullptr && !goal_->is_gate() ? goal_->PickSeed() : std::nullopt;
  if (!seed) {
    early_work_ += search_.evaluator.Measure().work() - first_work_;
    return std::nullopt;
  }
  return Visit{
      {*seed, kEnergy, kEnergy}, Visit::kWhole, goal_, /*is_thorough=*/false};
}

void Aimer::OnEarlyTurnEnd() {
  const double work = search_.evaluator.Measure().work() - first_work_;
  goal_->NoteWork(work);
  early_work_ += work;
}

void Aimer::Charge(Rota& rota, double work) {
  const auto [charged, index] = rota.top();
  rota.pop();
  rota.emplace(charged + work, index);
}

Goal* Aimer::GoalOf(uint32_t index) {
  Line& line = lines_[index];
  const SearchState& state = search_.state;
  const bool may_read_all =
      search_.evaluator.meter().work() > kCostOfReadByte * code_bytes_;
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
