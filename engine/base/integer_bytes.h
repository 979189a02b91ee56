#ifndef CEREBRO_ENGINE_BASE_INTEGER_BYTES_H_
#define CEREBRO_ENGINE_BASE_INTEGER_BYTES_H_

#include <cstddef>
#include <cstdint>

// Integers of 1 to 8 bytes inside an input.

namespace cerebro {

// Reverses the low `width` bytes of `value`.
inline uint64_t SwapBytes(uint64_t value, size_t width) {
  return __builtin_bswap64(value) >> (64 - 8 * width);
}

inline uint64_t LoadInteger(const uint8_t* bytes, size_t width,
                            bool big_endian) {
  uint64_t value = 0;
  for (size_t i = 0; i < width; ++i) value |= uint64_t{bytes[i]} << (8 * i);
  return big_endian ? SwapBytes(value, width) : value;
}

inline void StoreInteger(uint8_t* bytes, size_t width, bool big_endian,
                         uint64_t value) {
  if (big_endian) value = SwapBytes(value, width);
  for (size_t i = 0; i < width; ++i) bytes[i] = value >> (8 * i);
}

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_BASE_INTEGER_BYTES_H_
