#ifndef CEREBRO_ENGINE_SEARCH_STAGE_METER_H_
#define CEREBRO_ENGINE_SEARCH_STAGE_METER_H_

#include <cstdint>
#include <utility>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "engine/base/clock.h"
#include "engine/process/stage_counts.h"
#include "engine/search/evaluator.h"

namespace cerebro {

// Divides a worker's time, runs and finds among its stages. The counts are for
// the user; no decision rests on them.
class StageMeter {
 public:
  // `evaluator` and `counts` must outlive the meter.
  StageMeter(Evaluator& evaluator, absl::Span<const absl::string_view> names,
             StageCounts& counts)
      : evaluator_(evaluator), counts_(counts) {
    for (size_t i = 0; i < names.size(); ++i)
      names[i].copy(counts[i].label.data(), counts[i].label.size());
  }

  // All since the last call was this stage's.
  void Charge(size_t stage) {
    const int64_t ticks = NowTicks();
    // The clock is too slow to read after each stage.
    if (ticks - first_ticks_ > 2 * calibrated_ticks_) {
      calibrated_ticks_ = ticks - first_ticks_;
      seconds_per_tick_ =
          1e-6 * (NowMicros() - first_micros_) / calibrated_ticks_;
    }
    StageCount& count = counts_[stage];
    count.seconds += seconds_per_tick_ * Gain(ticks, ticks_);
    count.runs += Gain(evaluator_.runs(), runs_);
    count.finds += Gain(evaluator_.finds(), finds_);
    count.edges += Gain(evaluator_.meter().edges(), edges_);
  }

 private:
  template <typename Number>
  static Number Gain(Number now, Number& last) {
    return now - std::exchange(last, now);
  }

  Evaluator& evaluator_;
  StageCounts& counts_;
  const int64_t first_micros_ = NowMicros();
  const int64_t first_ticks_ = NowTicks();
  int64_t calibrated_ticks_ = 0;
  double seconds_per_tick_ = 0;
  int64_t ticks_ = first_ticks_;
  uint64_t runs_ = 0;
  uint64_t finds_ = 0;
  uint64_t edges_ = 0;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SEARCH_STAGE_METER_H_
