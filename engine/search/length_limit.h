#ifndef CEREBRO_ENGINE_SEARCH_LENGTH_LIMIT_H_
#define CEREBRO_ENGINE_SEARCH_LENGTH_LIMIT_H_

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace cerebro {

// How long a mutant may be. The limit only rises, from a few bytes to max().
class LengthLimit {
 public:
  // `control` is -len_control; with 0 the limit starts at `max`.
  LengthLimit(size_t max, uint64_t control)
      : max_(max),
        control_(control),
        value_(control == 0 ? max : std::min(max, kStart)) {}

  size_t value() const { return value_; }
  size_t max() const { return max_; }

  void RaiseTo(size_t length) { value_ = std::clamp(length, value_, max_); }
  // For a process that cannot hold a longer input.
  void Cap(size_t most) {
    value_ = std::min(value_, max_ = std::min(max_, most));
  }

  // As in libFuzzer, the limit grows by its logarithm after this many runs that
  // have found nothing.
  uint64_t runs_per_step() const { return control_ * std::bit_width(value_); }

  // Takes the steps that so many such runs have earned. Returns the runs left.
  uint64_t Grow(uint64_t fruitless_runs) {
    while (value_ < max_ && fruitless_runs >= runs_per_step()) {
      fruitless_runs -= runs_per_step();
      RaiseTo(value_ + std::bit_width(value_));
    }
    return fruitless_runs;
  }

 private:
  static constexpr size_t kStart = 4;

  size_t max_;
  uint64_t control_;
  size_t value_;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SEARCH_LENGTH_LIMIT_H_
