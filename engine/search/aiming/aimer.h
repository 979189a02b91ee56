#ifndef CEREBRO_ENGINE_SEARCH_AIMING_AIMER_H_
#define CEREBRO_ENGINE_SEARCH_AIMING_AIMER_H_

#include <map>
#include <memory>
#include <vector>

#include "engine/aim/gate_finder.h"
#include "engine/schedule/stride_scheduler.h"
#include "engine/search/aiming/goal.h"

namespace cerebro {

// Shares the aim's time among its places, and a place's among its lines.
class Aimer {
 public:
  // The search's state has an aim with places.
  explicit Aimer(const Search& search);

  // Returns the goal of the line that is due; null if no way to it is known.
  Goal* Next();
  // For that line. `goal` is null if the time could not go to one.
  void Charge(const Goal* goal, double time);
  // While the seeds load: the goal of a line that one of them has run, or null.
  Goal* NextEarly();

 private:
  struct Line {
    Goal* goal = nullptr;      // Null if no way to it is known.
    size_t covered_edges = 0;  // When that was worked out.
    bool has_read_all = false;
  };

  Goal* GoalOf(uint32_t line);

  const Search search_;
  Aim& aim_;
  GateFinder gate_finder_;
  Ticks time_to_read_all_;
  std::map<std::pair<Probe, bool>, std::unique_ptr<Goal>> goals_;
  std::vector<Line> lines_;
  StrideScheduler places_;
  std::vector<StrideScheduler> lines_of_places_;
  size_t next_early_line_ = 0;
  size_t place_ = 0;  // These two are in hand.
  size_t line_of_place_ = 0;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SEARCH_AIMING_AIMER_H_
