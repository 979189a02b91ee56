#ifndef CEREBRO_ENGINE_SCHEDULE_POTENTIAL_TABLE_H_
#define CEREBRO_ENGINE_SCHEDULE_POTENTIAL_TABLE_H_

#include <cstdint>
#include <vector>

#include "analyzer/model/call_graph.h"

namespace cerebro {

// Tracks how much uncovered code lies below each function (paper, eq. 4-6).
class PotentialTable {
 public:
  struct Options {
    // A bonus is rounded down to a multiple of 1 / resolution.
    int resolution = 1;
    // As complexity is at most 100, the paper's bonuses never go further.
    int max_distance = 6;
    // A bonus follows so many calls at most, and goes round a function with
    // more callers than are left. Or a hub would make the work quadratic.
    size_t max_calls = 4096;
  };

  // Starts with nothing covered. `graph` may contain cycles.
  PotentialTable(CallGraph graph, const Options& options);

  // Notes that one more seed has `function` on its trace. The first withdraws
  // the bonus that it gave its direct and indirect callers.
  void AddHolder(FunctionId function);
  // The function stays covered.
  void RemoveHolder(FunctionId function);

  // p(g): the sum of complexity / 2^distance over the uncovered functions that
  // `function` can reach. Constant time.
  double Potential(FunctionId function) const {
    return Real(functions_[function].potential);
  }
  // Eq. 6.
  double Combined(FunctionId function) const {
    return graph_.Complexity(function) + Potential(function);
  }

  // The sum of all seeds' combined scores.
  double CombinedOverHolders() const {
    return held_complexity_ + Real(held_potential_);
  }
  // The sum of p over all functions.
  double TotalPotential() const { return Real(total_potential_); }

  bool IsCovered(FunctionId id) const { return functions_[id].covered; }
  uint32_t Holders(FunctionId id) const { return functions_[id].holders; }
  size_t covered_count() const { return covered_count_; }
  const CallGraph& graph() const { return graph_; }

 private:
  struct Function {
    int64_t potential = 0;  // In units of 1 / resolution.
    uint32_t holders = 0;
    uint32_t last_search = 0;
    bool covered = false;
  };

  double Real(int64_t units) const {
    return static_cast<double>(units) / options_.resolution;
  }
  // Gives (+1) or withdraws (-1) the bonuses of `source`.
  void SpreadBonus(FunctionId source, int sign);

  CallGraph graph_;
  Options options_;
  std::vector<Function> functions_;
  size_t covered_count_ = 0;
  int64_t total_potential_ = 0;
  int64_t held_potential_ = 0;
  double held_complexity_ = 0;

  uint32_t search_ = 0;
  std::vector<FunctionId> reached_;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SCHEDULE_POTENTIAL_TABLE_H_
