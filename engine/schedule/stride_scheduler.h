#ifndef CEREBRO_ENGINE_SCHEDULE_STRIDE_SCHEDULER_H_
#define CEREBRO_ENGINE_SCHEDULE_STRIDE_SCHEDULER_H_

#include <cstddef>
#include <vector>

#include "absl/functional/function_ref.h"

namespace cerebro {

// Shares time among arms by stride scheduling. An arm's tickets are its prior
// times its merit: its recent reward for each unit of time against everyone's,
// from its floor up to 4. A pure bandit would starve the arms that pay off
// through others.
struct StrideScheduler {
  struct Arm {
    double floor = 1;
    double debt = 0;  // The time that it has had beyond its share.
    double tickets = 0;
    double time = 0;  // In all.
    double recent_time = 0;
    double recent_reward = 0;
  };

  explicit StrideScheduler(size_t count) : arms(count) {}

  // Returns the arm that is due. A `prior` of 0 is no work, and some arm must
  // have work. One that has had none is owed at most `memory` for each ticket.
  size_t Next(absl::FunctionRef<double(size_t)> prior, double memory);
  void Charge(size_t arm, double time, double reward = 0);

  std::vector<Arm> arms;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SCHEDULE_STRIDE_SCHEDULER_H_
