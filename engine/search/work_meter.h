#ifndef CEREBRO_ENGINE_SEARCH_WORK_METER_H_
#define CEREBRO_ENGINE_SEARCH_WORK_METER_H_

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "engine/base/clock.h"

namespace cerebro {

// How much work the search has done, in the units of counted cost, and what
// that has yielded lately. A run bounded by -runs has to be repeatable, so
// there the work is estimated; otherwise it is timed.
class WorkMeter {
 public:
  explicit WorkMeter(bool reads_clock) : reads_clock_(reads_clock) {}

  // As of the last Update().
  double work() const { return work_; }
  double per_run() const { return per_run_; }
  // As that, but a few very slow runs do not raise it far.
  double typical_run() const {
    return std::min(per_run_, 4 * std::exp(log_sum_ / (runs_ + 1)));
  }
  // New edges for each unit of work, over about the last quarter of it.
  double yield() const { return recent_edges_ / recent_work_; }
  uint64_t edges() const { return edges_; }

  // How many typical runs the work since `first_work` stands for, if it is
  // timed.
  double TimedRunsSince(double first_work) const {
    return reads_clock_ ? (work_ - first_work) / per_run_ : 0;
  }

  void Estimate(double cost) { estimate_ += cost; }
  void NoteEdges(size_t count) { edges_ += count; }

  // The factor by which what is recent fades over so much work.
  double Fading(double work) const {
    return 1 / (1 + kMemory * work / (work_ + 1));
  }

  // The work up to this moment.
  double Read() const {
    return reads_clock_ ? kCostPerMicro * (NowMicros() - start_micros_)
                        : estimate_;
  }

  void Update(uint64_t runs) {
    const double work = Read();
    const double fading = Fading(work - work_);
    recent_work_ = recent_work_ * fading + work - work_;
    recent_edges_ = recent_edges_ * fading + (edges_ - counted_edges_);
    counted_edges_ = edges_;
    if (runs > runs_)
      log_sum_ += (runs - runs_) * std::log1p((work - work_) / (runs - runs_));
    runs_ = runs;
    work_ = work;
    per_run_ = (work + 1) / (runs + 1);
  }

 private:
  static constexpr double kCostPerMicro = 500;
  static constexpr double kMemory = 4;

  const bool reads_clock_;
  const int64_t start_micros_ = NowMicros();
  double estimate_ = 0;
  double work_ = 0;
  double per_run_ = 1;
  uint64_t runs_ = 0;
  double log_sum_ = 0;  // Of the work of each run.
  double recent_work_ = 1;
  double recent_edges_ = 0;
  uint64_t edges_ = 0;
  uint64_t counted_edges_ = 0;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SEARCH_WORK_METER_H_
