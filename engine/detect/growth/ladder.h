#ifndef CEREBRO_ENGINE_DETECT_GROWTH_LADDER_H_
#define CEREBRO_ENGINE_DETECT_GROWTH_LADDER_H_

#include <cstddef>
#include <optional>
#include <vector>

namespace cerebro {

// One cost of a pattern, time or memory, for ever more copies. It is pure.
class Ladder {
 public:
  // Below `least`, a cost is noise. `goal` is what a finding's input should
  // take.
  Ladder(double least, double goal) : least_(least), goal_(goal) {}

  // The first is of one copy, and stands for what any input costs.
  void Add(size_t copies, double cost);

  double cost() const { return steps_.back().cost; }
  double progress() const { return cost() / goal_; }
  // Of the last doubling or so; 0 while the cost is noise.
  double Slope() const;
  // So many that even an exponential cost stays within a few times the last,
  // and that the goal is not passed by much.
  size_t NextCopies() const;

  // The exponent over the last ninefold rise, if both of its threefold rises
  // have `least_each`. A single jump, as at a cache's size, has not.
  std::optional<double> Exponent(double least_each) const;

 private:
  struct Step {
    double copies;
    double cost;
  };

  static double ExponentOf(const Step& low, const Step& high);

  const double least_;
  const double goal_;
  double base_ = 0;
  std::vector<Step> steps_;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_DETECT_GROWTH_LADDER_H_
