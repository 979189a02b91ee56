#ifndef CEREBRO_ENGINE_SEARCH_BUDGET_H_
#define CEREBRO_ENGINE_SEARCH_BUDGET_H_

#include <cstdint>

#include "engine/search/evaluator.h"

namespace cerebro {

// Holds a stage to a share of the search's work. Work is estimated from what
// runs do, not timed, so that a run with -seed is repeatable.
class Budget {
 public:
  // While it lasts, the evaluator's work is the stage's.
  class Charge {
   public:
    // `extra_runs` stand for what the stage does between its runs.
    Charge(Budget& budget, double extra_runs)
        : budget_(budget), first_work_(budget.evaluator_.work()) {
      budget.AddCost(extra_runs * budget.evaluator_.work_per_run());
    }
    Charge(const Charge&) = delete;
    Charge& operator=(const Charge&) = delete;
    ~Charge() { budget_.AddCost(budget_.evaluator_.work() - first_work_); }

   private:
    Budget& budget_;
    const double first_work_;
  };

  explicit Budget(const Evaluator& evaluator) : evaluator_(evaluator) {}

  // Adds `share` of the work since the last call, and returns whether any is
  // left. The stage may always spend `free_runs` more.
  bool Allows(double share, double free_runs = 0) {
    left_ += share * (evaluator_.work() - last_work_);
    last_work_ = evaluator_.work();
    return left_ + free_runs * evaluator_.work_per_run() > 0;
  }

  // In the units of counted cost.
  void AddCost(double cost) {
    left_ -= cost;
    in_vain_ += cost;
  }

  // A factor for the share, which halves once the stage has spent the work of
  // `runs` since its last success, and goes on falling.
  double Hope(double runs) const {
    return 1 / (1 + in_vain_ / (runs * evaluator_.work_per_run()));
  }
  void NoteSuccess() { in_vain_ = 0; }

 private:
  const Evaluator& evaluator_;
  double last_work_ = 0;
  double left_ = 0;
  double in_vain_ = 0;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SEARCH_BUDGET_H_
