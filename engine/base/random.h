#ifndef CEREBRO_ENGINE_BASE_RANDOM_H_
#define CEREBRO_ENGINE_BASE_RANDOM_H_

#include <cstddef>
#include <cstdint>
#include <iterator>

namespace cerebro {

// Multiplies to 128 bits and folds the halves together.
inline uint64_t Mix(uint64_t a, uint64_t b) {
  const auto product = static_cast<unsigned __int128>(a) * b;
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

// The same in every process.
template <typename... Numbers>
uint64_t HashOf(Numbers... numbers) {
  uint64_t hash = 0;
  ((hash = Mix(hash + static_cast<uint64_t>(numbers) + 0xB7E151628AED2A6B,
               0x9E3779B97F4A7C15)),
   ...);
  return hash;
}

// A counter passed through Mix(): one multiplication a number, and the same
// numbers for a seed on every machine.
class Random {
 public:
  // Mixed twice, or neighbouring seeds would start a few steps apart.
  explicit Random(uint64_t seed)
      : state_(Mix(Mix(seed + 1, kStep) ^ kScramble, kStep)) {}

  uint64_t Next() {
    state_ += kStep;
    return Mix(state_, state_ ^ kScramble);
  }

  // Returns a number below `bound`, or 0 if that is 0.
  size_t Below(size_t bound) {
    return (static_cast<unsigned __int128>(Next()) * bound) >> 64;
  }

  // Both ends are included.
  size_t Between(size_t low, size_t high) {
    return low + Below(high - low + 1);
  }

  bool OneIn(size_t count) { return Below(count) == 0; }

  template <typename Container>
  const auto& Pick(const Container& items) {
    return items[Below(std::size(items))];
  }

 private:
  static constexpr uint64_t kStep = 0x9E3779B97F4A7C15;  // 2^64 / golden ratio
  static constexpr uint64_t kScramble = 0xB7E151628AED2A6B;  // Digits of e.

  uint64_t state_;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_BASE_RANDOM_H_
