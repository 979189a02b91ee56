#ifndef CEREBRO_ENGINE_SEARCH_AIMING_AIMER_H_
#define CEREBRO_ENGINE_SEARCH_AIMING_AIMER_H_

#include <map>
#include <memory>
#include <optional>
#include <queue>
#include <utility>
#include <vector>

#include "engine/aim/gate_finder.h"
#include "engine/search/aiming/goal.h"

namespace cerebro {

// Shares the turns among the aimed places, and leaves some to the scheduler.
class Aimer {
 public:
  // The search's state has an aim with places.
  explicit Aimer(const Search& search);

  Visit Next();
  void OnTurnEnd();

  // While the seeds load: a turn at a line that one of them has run, if it is
  // time for one. OnEarlyTurnEnd() follows it.
  std::optional<Visit> NextEarly();
  void OnEarlyTurnEnd();

 private:
  // Whichever has been charged least goes next.
  using Account = std::pair<double, uint32_t>;
  using Rota =
      std::priority_queue<Account, std::vector<Account>, std::greater<>>;

  struct Line {
    Goal* goal = nullptr;      // Null if no way to it is known.
    size_t covered_edges = 0;  // When that was worked out.
    bool has_read_all = false;
  };

  static void Charge(Rota& rota, double work);
  Goal* GoalOf(uint32_t line);

  const Search search_;
  Aim& aim_;
  GateFinder gate_finder_;
  size_t code_bytes_ = 0;
  std::map<std::pair<Probe, bool>, std::unique_ptr<Goal>> goals_;
  std::vector<Line> lines_;
  Rota places_;
  std::vector<Rota> lines_of_places_;
  double scheduler_account_ = 0;

  double early_work_ = 0;
  size_t next_early_line_ = 0;

  // Of the turn in hand.
  Goal* goal_ = nullptr;
  bool is_of_place_ = false;
  double first_work_ = 0;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SEARCH_AIMING_AIMER_H_
