#include "reporter/blockers.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>

namespace cerebro::reporter {
namespace {

constexpr size_t kNone = Function::kNone;

// Uncovered functions that all reach each other.
struct Cycle {
  Blocker sums;
  std::vector<size_t> calls = {};  // Cycles that come earlier.
  size_t blocker_count = 0;        // Those that reach it,
  size_t last_blocker = 0;         // and one of them.
};

// Tarjan's algorithm, with no recursion. Fills `cycle_of` by function.
std::vector<Cycle> FindCycles(const std::vector<Function>& functions,
                              std::vector<size_t>& cycle_of) {
  std::vector<Cycle> cycles;
  std::vector<size_t> low(functions.size(), kNone);
  std::vector<size_t> open;
  struct Step {
    size_t function, place, next_call;
  };
  std::vector<Step> path;
  const auto enter = [&](size_t function) {
    path.push_back({function, low[function] = open.size(), 0});
    open.push_back(function);
  };
  for (size_t root = 0; root < functions.size(); ++root) {
    if (!functions[root].covered && low[root] == kNone) enter(root);
    while (!path.empty()) {
      const auto [function, place, next_call] = path.back();
      if (next_call < functions[function].calls.size()) {
        const size_t callee = functions[function].calls[next_call];
        if (!functions[callee].covered && low[callee] == kNone) {
          enter(callee);
          continue;
        }
        if (cycle_of[callee] == kNone)
          low[function] = std::min(low[function], low[callee]);
        ++path.back().next_call;
        continue;
      }
      path.pop_back();
      if (low[function] < place) continue;
      for (; open.size() > place; open.pop_back())
        cycle_of[open.back()] = cycles.size();
      cycles.emplace_back();
    }
  }
  for (size_t i = 0; i < functions.size(); ++i) {
    if (cycle_of[i] == kNone) continue;
    Cycle& cycle = cycles[cycle_of[i]];
    ++cycle.sums.locked_functions;
    cycle.sums.locked_edges += functions[i].edges.size();
    cycle.sums.locked_complexity += functions[i].cyclomatic;
    for (const size_t callee : functions[i].calls) {
      if (cycle_of[callee] < cycle_of[i])
        cycle.calls.push_back(cycle_of[callee]);
    }
  }
  return cycles;
}

void AddSums(const Blocker& from, Blocker& to) {
  to.locked_functions += from.locked_functions;
  to.locked_edges += from.locked_edges;
  to.locked_complexity += from.locked_complexity;
}

// Follows up to 64 blockers at once, with a bit for each.
void SumUp(size_t first, const std::vector<size_t>& cycle_of,
           std::vector<Cycle>& cycles, std::vector<Blocker>& blockers) {
  const size_t count = std::min<size_t>(64, blockers.size() - first);
  const uint64_t all = UINT64_MAX >> (64 - count);
  std::vector<uint64_t> reached_by(cycles.size());
  for (size_t i = 0; i < count; ++i)
    reached_by[cycle_of[blockers[first + i].function]] |= uint64_t{1} << i;
  Blocker common;
  for (size_t at = cycles.size(); at-- > 0;) {
    const uint64_t bits = reached_by[at];
    if (bits == 0) continue;
    Cycle& cycle = cycles[at];
    for (const size_t callee : cycle.calls) reached_by[callee] |= bits;
    cycle.blocker_count += std::popcount(bits);
    cycle.last_blocker = first + std::countr_zero(bits);
    if (bits == all) AddSums(cycle.sums, common);
    for (uint64_t left = bits != all ? bits : 0; left != 0; left &= left - 1)
      AddSums(cycle.sums, blockers[first + std::countr_zero(left)]);
  }
  for (size_t i = 0; i < count; ++i) AddSums(common, blockers[first + i]);
}

}  // namespace

std::vector<Blocker> RankBlockers(const std::vector<Function>& functions) {
  std::vector<size_t> cycle_of(functions.size(), kNone);
  std::vector<Cycle> cycles = FindCycles(functions, cycle_of);
  std::vector<Blocker> blockers;
  for (size_t i = 0; i < functions.size(); ++i) {
    if (!functions[i].covered && functions[i].caller != kNone)
      blockers.push_back({.function = i});
  }
  for (size_t first = 0; first < blockers.size(); first += 64)
    SumUp(first, cycle_of, cycles, blockers);
  for (const Cycle& it : cycles) {
    if (it.blocker_count == 1)
      blockers[it.last_blocker].exclusive_complexity +=
          it.sums.locked_complexity;
  }
  std::stable_sort(blockers.begin(), blockers.end(), [](auto& a, auto& b) {
    return std::pair(a.locked_complexity, a.exclusive_complexity) >
           std::pair(b.locked_complexity, b.exclusive_complexity);
  });
  return blockers;
}

}  // namespace cerebro::reporter
