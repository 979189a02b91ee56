#include "reporter/blockers.h"

#include <algorithm>
#include <utility>

namespace cerebro::reporter {

std::vector<Blocker> RankBlockers(const std::vector<Function>& functions) {
  std::vector<Blocker> blockers;
  // By function: the last blocker to reach it, and how many have.
  std::vector<size_t> reached_by(functions.size(), Function::kNone);
  std::vector<size_t> reach_count(functions.size());
  std::vector<size_t> waiting;
  for (size_t start = 0; start < functions.size(); ++start) {
    if (functions[start].covered || functions[start].caller == Function::kNone)
      continue;
    const size_t number = blockers.size();
    Blocker& blocker = blockers.emplace_back(Blocker{.function = start});
    const auto reach = [&](size_t index) {
      if (functions[index].covered || reached_by[index] == number) return;
      reached_by[index] = number;
      ++reach_count[index];
      waiting.push_back(index);
    };
    for (reach(start); !waiting.empty();) {
      const Function& function = functions[waiting.back()];
      waiting.pop_back();
      ++blocker.locked_functions;
      blocker.locked_edges += function.edges.size();
      blocker.locked_complexity += function.cyclomatic;
      for (size_t callee : function.calls) reach(callee);
    }
  }
  for (size_t i = 0; i < functions.size(); ++i) {
    if (reach_count[i] != 1) continue;
    blockers[reached_by[i]].exclusive_complexity += functions[i].cyclomatic;
  }
  std::stable_sort(blockers.begin(), blockers.end(), [](auto& a, auto& b) {
    return std::pair(a.locked_complexity, a.exclusive_complexity) >
           std::pair(b.locked_complexity, b.exclusive_complexity);
  });
  return blockers;
}

}  // namespace cerebro::reporter
