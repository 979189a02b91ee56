#include "engine/schedule/power_schedule.h"

#include <algorithm>

namespace cerebro {
namespace {

// The steps in these three are AFL's.

double CostFactor(double ratio) {
  if (ratio > 10) return 0.1;
  if (ratio > 4) return 0.25;
  if (ratio > 2) return 0.5;
  if (ratio > 4.0 / 3) return 0.75;
  if (ratio < 1.0 / 4) return 3;
  if (ratio < 1.0 / 3) return 2;
  if (ratio < 1.0 / 2) return 1.5;
  return 1;
}

double EdgeFactor(double ratio) {
  if (ratio > 10.0 / 3) return 3;
  if (ratio > 2) return 2;
  if (ratio > 4.0 / 3) return 1.5;
  if (ratio < 1.0 / 3) return 0.25;
  if (ratio < 1.0 / 2) return 0.5;
  if (ratio < 2.0 / 3) return 0.75;
  return 1;
}

double DepthFactor(uint32_t depth) {
  return 1 + (depth >= 4) + (depth >= 8) + (depth >= 14) + (depth >= 26);
}

}  // namespace

double AflScore(const AflScoreInputs& inputs, uint32_t& handicap) {
  double score = 100 * CostFactor(inputs.cost_over_mean) *
                 EdgeFactor(inputs.edges_over_mean) * DepthFactor(inputs.depth);
  if (handicap >= 4) {
    score *= 4;
    handicap -= 4;
  } else if (handicap > 0) {
    score *= 2;
    --handicap;
  }
  return std::min(score, kMaxAflScore);
}

double PotentialFactor(double score_factor, double seed_score,
                       double mean_score) {
  return score_factor * (mean_score > 0 ? seed_score / mean_score : 1);
}

uint32_t EnergyForScore(double score) {
  return std::clamp<double>(256 * score / 100, kMinEnergy, kMaxEnergy);
}

}  // namespace cerebro
