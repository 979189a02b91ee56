#ifndef CEREBRO_ENGINE_SCHEDULE_SLOW_INPUTS_H_
#define CEREBRO_ENGINE_SCHEDULE_SLOW_INPUTS_H_

#include <cstddef>
#include <cstdint>

namespace cerebro {

// Holds inputs that are both long and very slow to half of the time. Where cost
// grows fast with length, one such mutant in thousands would take nearly all of
// it. They come of any seed and any stage, so no debt of those can stop them.
class SlowInputs {
 public:
  // Call it before each slice, with the means of the seeds.
  void Update(double elapsed, double typical_size, double typical_cost) {
    long_size_ = static_cast<size_t>(kLong * typical_size);
    slow_cost_ = static_cast<int64_t>(kSlow * typical_cost);
    longest_allowed_ = 2 * slow_time_ > elapsed ? long_size_ : SIZE_MAX;
  }

  // Only a few in a row: a seed or a custom mutator may have no short mutants.
  bool Skips(size_t size) {
    skips_ = size > longest_allowed_ && skips_ < kMostSkips ? skips_ + 1 : 0;
    return skips_ > 0;
  }

  void NoteRun(size_t size, int64_t cost) {
    if (cost > slow_cost_ && size > long_size_) slow_time_ += cost;
  }

 private:
  static constexpr double kLong = 4;
  static constexpr double kSlow = 256;
  static constexpr int kMostSkips = 16;

  size_t long_size_ = SIZE_MAX;
  size_t longest_allowed_ = SIZE_MAX;
  int64_t slow_cost_ = INT64_MAX;
  double slow_time_ = 0;
  int skips_ = 0;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SCHEDULE_SLOW_INPUTS_H_
