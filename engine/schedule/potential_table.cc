#include "engine/schedule/potential_table.h"

#include <utility>

namespace cerebro {

PotentialTable::PotentialTable(CallGraph graph, const Options& options)
    : graph_(std::move(graph)), options_(options), functions_(graph_.size()) {
  for (FunctionId id = 0; id < graph_.size(); ++id) SpreadBonus(id, +1);
}

void PotentialTable::AddHolder(FunctionId id) {
  Function& function = functions_[id];
  if (!function.covered) {
    function.covered = true;
    ++covered_count_;
    SpreadBonus(id, -1);
  }
  ++function.holders;
  held_potential_ += function.potential;
  held_complexity_ += graph_.Complexity(id);
}

void PotentialTable::RemoveHolder(FunctionId id) {
  --functions_[id].holders;
  held_potential_ -= functions_[id].potential;
  held_complexity_ -= graph_.Complexity(id);
}

// Breadth first through the callers, so each gets its shortest distance.
void PotentialTable::SpreadBonus(FunctionId source, int sign) {
  const auto units =
      static_cast<int64_t>(graph_.Complexity(source) * options_.resolution);
  functions_[source].last_search = ++search_;
  reached_.assign(1, source);
  size_t next = 0;
  size_t calls_left = options_.max_calls;
  for (int distance = 1;
       distance <= options_.max_distance && (units >> distance) > 0;
       ++distance) {
    const int64_t bonus = sign * (units >> distance);
    for (const size_t end = reached_.size(); next < end; ++next) {
      const std::vector<FunctionId>& callers = graph_.Callers(reached_[next]);
      if (callers.size() > calls_left) continue;
      calls_left -= callers.size();
      for (FunctionId id : callers) {
        Function& caller = functions_[id];
        if (caller.last_search == search_) continue;
        caller.last_search = search_;
        reached_.push_back(id);
        caller.potential += bonus;
        total_potential_ += bonus;
        held_potential_ += bonus * caller.holders;
      }
    }
  }
}

}  // namespace cerebro
