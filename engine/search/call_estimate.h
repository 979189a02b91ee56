#ifndef CEREBRO_ENGINE_SEARCH_CALL_ESTIMATE_H_
#define CEREBRO_ENGINE_SEARCH_CALL_ESTIMATE_H_

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace cerebro {

// Tells how many hook calls a run would make, from the cost of its edges and
// from its time. To count them takes every call switched on and off again,
// which costs as much as ten runs.
class CallEstimate {
 public:
  // Whether the next input should be counted, to keep the estimate true.
  bool WantsCount() {
    constexpr uint32_t kInputsPerCount = 32;
    ++inputs_;
    return inputs_ <= kInputsPerCount || inputs_ % kInputsPerCount == 0;
  }
  void NoteCount(uint64_t calls, uint32_t edge_cost) {
    calls_per_cost_.Add((calls + 1.0) / edge_cost);
  }
  void NoteTime(double time, uint32_t edge_cost) {
    time_per_cost_.Add(std::max(1.0, time) / edge_cost);
  }

  // How many times more the run has done than its edges show, as their counts
  // wrap; at least 1.
  double Excess(double time, uint32_t edge_cost) const {
    constexpr double kNoise = 2;
    return std::max(1.0, time / edge_cost / time_per_cost_.value() / kNoise);
  }
  uint64_t Calls(double time, uint32_t edge_cost) const {
    return calls_per_cost_.value() * edge_cost * Excess(time, edge_cost);
  }

 private:
  // A geometric one, of the recent values.
  class Mean {
   public:
    void Add(double value) {
      constexpr uint32_t kMemory = 64;
      count_ += count_ < kMemory;
      log_ += (std::log(value) - log_) / count_;
    }
    double value() const { return std::exp(log_); }

   private:
    double log_ = 0;
    uint32_t count_ = 0;
  };

  uint32_t inputs_ = 0;
  Mean calls_per_cost_;
  Mean time_per_cost_;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SEARCH_CALL_ESTIMATE_H_
