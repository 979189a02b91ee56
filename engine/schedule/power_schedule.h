#ifndef CEREBRO_ENGINE_SCHEDULE_POWER_SCHEDULE_H_
#define CEREBRO_ENGINE_SCHEDULE_POWER_SCHEDULE_H_

#include <cstdint>

namespace cerebro {

// AFL's performance score is 100 for an average seed, and never above this.
inline constexpr double kMaxAflScore = 1600;

struct AflScoreInputs {
  double cost_over_mean = 1;
  double edges_over_mean = 1;
  uint32_t depth = 0;  // The number of ancestors.
};

// `handicap` counts the cycles that the seed missed by being found late. Each
// call pays some of it back.
double AflScore(const AflScoreInputs& inputs, uint32_t& handicap);

// Eq. 11: s_f * i_s / a_s, where a ratio of 0 / 0 is 1.
double PotentialFactor(double score_factor, double seed_score,
                       double mean_score);

// The number of mutants for a score: 256 for 100, within fixed bounds.
uint32_t EnergyForScore(double score);
inline constexpr uint32_t kMinEnergy = 16;
inline constexpr uint32_t kMaxEnergy = 16384;

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SCHEDULE_POWER_SCHEDULE_H_
