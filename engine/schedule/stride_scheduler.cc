#include "engine/schedule/stride_scheduler.h"

#include <algorithm>
#include <cfloat>

namespace cerebro {

size_t StrideScheduler::Next(absl::FunctionRef<double(size_t)> prior,
                             double memory) {
  constexpr double kMaxMerit = 4;
  double time = 1;
  double reward = 0;
  for (const Arm& arm : arms) {
    time += arm.recent_time;
    reward += arm.recent_reward;
  }
  size_t next = 0;
  double wait = DBL_MAX;
  for (size_t i = 0; i < arms.size(); ++i) {
    Arm& arm = arms[i];
    const double weight = prior(i);
    if (weight == 0) continue;
    // With no rewards, as on a plateau, it is 1.
    const double merit =
        (arm.recent_reward + 1) / (arm.recent_time * reward / time + 1);
    arm.tickets = weight * std::clamp(merit, arm.floor, kMaxMerit);
    arm.debt = std::max(arm.debt, -memory * arm.tickets);
    if (arm.debt / arm.tickets >= wait) continue;
    wait = arm.debt / arm.tickets;
    next = i;
  }
  for (Arm& arm : arms) arm.debt -= std::max(0.0, wait) * arm.tickets;
  return next;
}

void StrideScheduler::Charge(size_t arm, double time, double reward) {
  constexpr double kRecentPart = 0.25;  // Of all time so far.
  double total = time + 1;
  for (const Arm& it : arms) total += it.time;
  const double fading = 1 / (1 + time / (kRecentPart * total));
  for (Arm& it : arms) {
    it.recent_time *= fading;
    it.recent_reward *= fading;
  }
  arms[arm].debt += time;
  arms[arm].time += time;
  arms[arm].recent_time += time;
  arms[arm].recent_reward += reward;
}

}  // namespace cerebro
