#ifndef CEREBRO_ENGINE_SEARCH_BUDGET_H_
#define CEREBRO_ENGINE_SEARCH_BUDGET_H_

#include <algorithm>
#include <cstdint>

#include "engine/search/evaluator.h"

namespace cerebro {

// Holds a stage to a share of the search's work.
class Budget {
 public:
  // While it lasts, the work and the new edges are the stage's.
  class Charge {
   public:
    // `extra_runs` stand for what the stage does between its runs.
    Charge(Budget& budget, double extra_runs) : budget_(budget) {
      const WorkMeter& meter = budget.evaluator_.Measure();
      first_work_ = meter.work();
      first_edges_ = meter.edges();
      yield_ = meter.yield();
      budget.evaluator_.meter().Estimate(extra_runs * meter.per_run());
    }
    Charge(const Charge&) = delete;
    Charge& operator=(const Charge&) = delete;
    ~Charge() {
      const WorkMeter& meter = budget_.evaluator_.Measure();
      const double work = meter.work() - first_work_;
      budget_.left_ -= work;
      budget_.in_vain_ += work;
      budget_.edges_ += meter.edges() - first_edges_;
      budget_.expected_edges_ += yield_ * work;
    }

   private:
    Budget& budget_;
    double first_work_;
    uint64_t first_edges_;
    double yield_;
  };

  explicit Budget(Evaluator& evaluator) : evaluator_(evaluator) {}

  // Adds `share` of the work since the last call, and returns whether any is
  // left. The stage may always spend `free_runs` more.
  bool Allows(double share, double free_runs = 0) {
    const WorkMeter& meter = evaluator_.meter();
    const double work = meter.work() - last_work_;
    last_work_ = meter.work();
    left_ += share * work;
    edges_ *= meter.Fading(work);
    expected_edges_ *= meter.Fading(work);
    return left_ + free_runs * meter.per_run() > 0;
  }

  // A factor for the share: the stage's recent new edges against what the whole
  // search would have found with that work. On a plateau it returns to 1.
  double Merit(double least) const {
    return std::clamp((edges_ + 1) / (expected_edges_ + 1), least, 1.0);
  }

  // Another, which halves once the stage has spent the work of `runs` since its
  // last success, and goes on falling.
  double Hope(double runs) const {
    return 1 / (1 + in_vain_ / (runs * evaluator_.meter().per_run()));
  }
  void NoteSuccess() { in_vain_ = 0; }

 private:
  Evaluator& evaluator_;
  double last_work_ = 0;
  double left_ = 0;
  double in_vain_ = 0;
  double edges_ = 0;
  double expected_edges_ = 0;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SEARCH_BUDGET_H_
