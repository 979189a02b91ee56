#include "engine/detect/growth/ladder.h"

#include <algorithm>
#include <cmath>

namespace cerebro {

void Ladder::Add(size_t copies, double cost) {
  if (steps_.empty()) base_ = cost;
  steps_.push_back({static_cast<double>(copies),
                    std::max({cost - base_, least_, base_ / 4})});
}

double Ladder::ExponentOf(const Step& low, const Step& high) {
  return std::log(high.cost / low.cost) / std::log(high.copies / low.copies);
}

double Ladder::Slope() const {
  for (size_t i = steps_.size(); i-- > 0;) {
    if (steps_[i].copies * 1.9 <= steps_.back().copies)
      return ExponentOf(steps_[i], steps_.back());
  }
  return 0;
}

size_t Ladder::NextCopies() const {
  constexpr double kFewCopies = 64;
  constexpr double kMostRise = 6;
  constexpr double kOvershoot = 1.15;
  const Step& last = steps_.back();
  double step = last.copies < kFewCopies ? last.copies / 2 : last.copies;
  if (steps_.size() > 1 && last.cost > steps_.end()[-2].cost) {
    const Step& before = steps_.end()[-2];
    const double rise = std::min(kMostRise, kOvershoot / progress());
    step =
        std::min({step,
                  (last.copies - before.copies) * std::log(kMostRise) /
                      std::log(last.cost / before.cost),
                  last.copies *
                      (std::exp(std::log(rise) / std::max(1.0, Slope())) - 1)});
  }
  return last.copies + std::max({1.0, last.copies / kFewCopies, step});
}

std::optional<double> Ladder::Exponent(double least_each) const {
  constexpr double kRise = 3;
  const Step* high = &steps_.back();
  int rises = 0;
  for (size_t i = steps_.size(); i-- > 1;) {
    if (steps_[i].cost * kRise > high->cost) continue;
    if (steps_[i].cost <= std::max(least_, base_ / 4) ||
        ExponentOf(steps_[i], *high) < least_each)
      break;
    high = &steps_[i];
    if (++rises == 2) return ExponentOf(*high, steps_.back());
  }
  return std::nullopt;
}

}  // namespace cerebro
