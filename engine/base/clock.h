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

// For the length of a short time, in a unit of the machine's. Unlike the clock,
// it does not wait for the instructions before it.
inline int64_t NowTicks() {
#if defined(__x86_64__)
  return __builtin_ia32_rdtsc();
#else
  timespec now = {};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000 * kMicrosPerSecond + now.tv_nsec;
#endif
}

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
