#ifndef CEREBRO_ENGINE_BASE_CLOCK_H_
#define CEREBRO_ENGINE_BASE_CLOCK_H_

#include <cstdint>
#include <ctime>

namespace cerebro {

inline constexpr int64_t kMicrosPerMilli = 1000;
inline constexpr int64_t kMicrosPerSecond = 1000 * kMicrosPerMilli;

// Monotonic, and comparable between the processes of one machine.
inline int64_t NowMicros() {
  timespec now = {};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * kMicrosPerSecond + now.tv_nsec / 1000;
}

// The unit of work: two to four nanoseconds, about the time of one compare.
using Ticks = int64_t;

// What a search has spent. A run bounded by -runs has to repeat, so its work is
// counted; any other's is timed, on a scale that all processes share.
class WorkClock {
 public:
  // A counted clock begins at `start`.
  WorkClock(bool is_counted, Ticks start)
      : is_counted_(is_counted), count_(start) {}

  Ticks Now() const {
    if (is_counted_) return count_;
#if defined(__x86_64__)
    // Unlike the system's clock, it does not wait for earlier instructions.
    return __builtin_ia32_rdtsc() / 8;
#else
    timespec now = {};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (now.tv_sec * 1000 * kMicrosPerSecond + now.tv_nsec) / 2;
#endif
  }
  // Work of about this length has been done.
  void Count(Ticks work) { count_ += work; }
  bool is_counted() const { return is_counted_; }

 private:
  const bool is_counted_;
  Ticks count_;
};

// 0 until there has been time to measure.
inline uint64_t PerSecond(uint64_t count, int64_t micros) {
  constexpr int64_t kShortestMicros = 10 * kMicrosPerMilli;
  return micros < kShortestMicros ? 0 : count * 1e6 / micros;
}

inline timespec ToTimespec(int64_t micros) {
  return {micros / kMicrosPerSecond, micros % kMicrosPerSecond * 1000};
}

inline void SleepMicros(int64_t micros) {
  const timespec time = ToTimespec(micros);
  nanosleep(&time, nullptr);
}

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_BASE_CLOCK_H_
