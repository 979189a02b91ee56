#ifndef CEREBRO_ENGINE_FEEDBACK_BYTE_MASKS_H_
#define CEREBRO_ENGINE_FEEDBACK_BYTE_MASKS_H_

#include <cstddef>
#include <cstdint>
#include <cstring>

#if defined(__x86_64__)
#include <emmintrin.h>
#endif

// Work on sparse bytes with no branch that depends on them.

namespace cerebro {

using ByteVector = uint8_t __attribute__((vector_size(16)));

inline ByteVector LoadVector(const uint8_t* bytes) {
  ByteVector vector;
  std::memcpy(&vector, bytes, sizeof(vector));
  return vector;
}

// A bit for each byte that is not zero.
inline uint64_t NonZeroBits(ByteVector vector) {
#if defined(__x86_64__)
  return 0xFFFF ^ _mm_movemask_epi8(reinterpret_cast<__m128i>(vector == 0));
#else
  const auto ones = (vector != 0) & 1;
  uint64_t halves[2];
  std::memcpy(halves, &ones, sizeof(halves));
  constexpr uint64_t kGather = 0x0102040810204080;
  return halves[0] * kGather >> 56 | halves[1] * kGather >> 56 << 8;
#endif
}

inline constexpr size_t kMaskedBytes = 64;

// The same for the kMaskedBytes that `vector_at(offset)` returns piece by
// piece.
template <typename Source>
uint64_t NonZeroBitsOf(Source vector_at) {
  uint64_t bits = 0;
#pragma GCC unroll 4
  for (size_t at = 0; at < kMaskedBytes; at += sizeof(ByteVector))
    bits |= NonZeroBits(vector_at(at)) << at;
  return bits;
}

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_FEEDBACK_BYTE_MASKS_H_
