#include "engine/search/aiming/goal.h"

#include <algorithm>
#include <cmath>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"

namespace cerebro {
namespace {

constexpr size_t kMaxBlocksNear = 400;
constexpr int kRunsPerPick = 24;
constexpr int kRunsForFirstHolder = 256;
constexpr size_t kContestants = 12;
constexpr double kWorthOfClaim = 4;
// A seed's promise halves once it has had the work of this many runs.
constexpr double kRunsUntilHalved = 128;

bool IsCompareHook(absl::string_view name) {
  return absl::StartsWith(name, "__sanitizer_cov_trace_") &&
         (absl::StrContains(name, "cmp") || absl::EndsWith(name, "switch"));
}

}  // namespace

Goal::Goal(const Search& search, const std::vector<Spot>& spots, bool is_gate)
    : search_(search),
      is_gate_(is_gate),
      probe_(search.state.program.binary(), search.state.aim->map, spots),
      edges_(probe_.SurestEdges()),
      next_new_seed_(search.state.corpus.size()) {
  for (const Spot spot : spots) functions_.push_back(spot.function);
  std::sort(functions_.begin(), functions_.end());
  FindCompares(spots);
  std::vector<std::pair<double, SeedId>> order;
  order.reserve(next_new_seed_);
  for (SeedId id = 0; id < next_new_seed_; ++id) {
    order.emplace_back(HasUniqueEdge(id) ? 0
                                         : search.state.scheduler.Cost(id) *
                                               (1.0 + search.random.Below(256)),
                       id);
  }
  std::sort(order.rbegin(), order.rend());
  for (const auto& [cost, id] : order) unexamined_.push_back(id);
}

// Those that lead there, and those of what it goes on to.
void Goal::FindCompares(const std::vector<Spot>& spots) {
  CodeMap& map = search_.state.aim->map;
  const SearchState& state = search_.state;
  std::vector<Spot> near = spots;
  std::erase_if(near, [&](Spot it) {
    return !state.coverage.IsEdgeCovered(
        state.program.binary().FirstEdgeOf(it.function));
  });
  absl::flat_hash_set<Spot> seen(near.begin(), near.end());
  for (size_t i = 0; i < std::min(near.size(), kMaxBlocksNear); ++i) {
    const FunctionId id = near[i].function;
    const CodeMap::Function& function = map.functions()[id];
    const FlowGraph::Block& block = map.BlockAt(near[i]);
    for (auto call = block.calls.rbegin(); call != block.calls.rend(); ++call) {
      if (compares_.size() == hooks::Watches::kMaxNear) return;
      if (IsCompareHook(function.object->NameAt(call->callee)))
        compares_.push_back(state.program.model().functions[id].address +
                            (call->end - function.address));
    }
    for (const auto* links : {&block.predecessors, &block.successors}) {
      for (const uint32_t next : *links) {
        if (seen.insert({id, next}).second) near.push_back({id, next});
      }
    }
  }
}

bool Goal::HasUniqueEdge(SeedId seed) const {
  const std::vector<Feature>& unique_features =
      search_.state.corpus.seed(seed).unique_features;
  return std::any_of(
      unique_features.begin(), unique_features.end(), [this](Feature it) {
        return std::binary_search(edges_.begin(), edges_.end(), CounterOf(it));
      });
}

bool Goal::GetsThere(SeedId seed) const {
  return search_.slice.Probe(search_.state.corpus.inputs()[seed]) && IsHit();
}

bool Goal::Examine(SeedId seed) {
  bool is_near = false;
  search_.state.scheduler.Functions(seed).ForEach(
      functions_.back() + 1, [&](FunctionId id) {
        is_near |= std::binary_search(functions_.begin(), functions_.end(), id);
      });
  if (is_near && GetsThere(seed))
    holders_.push_back({seed, HasUniqueEdge(seed)});
  return is_near;
}

double Goal::Promise(const Holder& holder) const {
  const Scheduler& scheduler = search_.state.scheduler;
  return (holder.is_claimant ? kWorthOfClaim : 1) *
         scheduler.Damping(holder.seed) /
         std::pow(scheduler.RelativeCost(holder.seed), 0.75) /
         (holder.work + kRunsUntilHalved * scheduler.typical_cost());
}

std::optional<SeedId> Goal::PickSeed() {
  const size_t size = search_.state.corpus.size();
  int runs_left = holders_.empty() ? kRunsForFirstHolder : kRunsPerPick;
  for (size_t step = 0; runs_left > 0 && search_.slice.GoesOn() &&
                        (next_new_seed_ < size || !unexamined_.empty());
       ++step) {
    if (next_new_seed_ < size && (step % 2 == 1 || unexamined_.empty())) {
      runs_left -= Examine(next_new_seed_++);
    } else {
      runs_left -= Examine(unexamined_.back());
      unexamined_.pop_back();
    }
  }
  while (!holders_.empty() && search_.slice.GoesOn()) {
    picked_ = holders_.size() - 1;
    for (size_t i = 0; i < kContestants; ++i) {
      const size_t other = search_.random.Below(holders_.size());
      if (Promise(holders_[other]) > Promise(holders_[picked_]))
        picked_ = other;
    }
    // A smaller equal may have taken its place.
    if (GetsThere(holders_[picked_].seed)) {
      ++turns_;
      return holders_[picked_].seed;
    }
    holders_.erase(holders_.begin() + picked_);
  }
  return std::nullopt;
}

}  // namespace cerebro
