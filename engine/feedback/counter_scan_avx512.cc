#include <immintrin.h>

#include "engine/feedback/vector_scan.h"

#define CEREBRO_AVX512 __attribute__((target("avx512f,avx512bw")))

namespace cerebro {
namespace {

constexpr ptrdiff_t kVector = sizeof(__m512i);

// The lowest `count` bits, for any count.
inline uint64_t LowBits(ptrdiff_t count) {
  return count <= 0 ? 0 : count >= 64 ? UINT64_MAX : (uint64_t{1} << count) - 1;
}

CEREBRO_AVX512 inline __m512i LoadFourTimes(const uint8_t* bytes) {
  return _mm512_maskz_broadcast_i32x4(
      0xFFFF, _mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes)));
}

// As the scanner for AVX2.
class Scanner {
 public:
  CEREBRO_AVX512 Scanner(const CounterRegion& region, const BucketTable& table,
                         const HitBlocks& hits)
      : low_(LoadFourTimes(table.low_nibble)),
        high_(LoadFourTimes(table.high_nibble)),
        unseen_(_mm512_setzero_si512()),
        region_(region),
        hits_(hits) {}

  CEREBRO_AVX512 inline void ScanPartialBlock(ptrdiff_t block) {
    const auto size = static_cast<ptrdiff_t>(region_.size);
    uint64_t any = 0;
#pragma GCC unroll 2
    for (ptrdiff_t at = 0; at < kBlock; at += kVector) {
      uint8_t* counters = region_.counters + block + at;
      const uint64_t own = LowBits(size - block - at) & ~LowBits(-block - at);
      const __m512i counts = _mm512_maskz_loadu_epi8(own, counters);
      Bucket(counts, block, at);
      any |= _mm512_test_epi8_mask(counts, counts);
      _mm512_mask_storeu_epi8(counters, own, _mm512_setzero_si512());
    }
    hits_.first_indices[hits_.size] = region_.first_index + block;
    hits_.size += any != 0;
  }

  CEREBRO_AVX512 inline void ScanWholeBlocks(ptrdiff_t begin, ptrdiff_t end) {
    size_t listed = hits_.size;
#pragma GCC unroll 4
    for (ptrdiff_t block = begin; block < end; block += kBlock) {
      const uint8_t* counters = region_.counters + block;
      const __m512i any =
          _mm512_load_si512(counters) | _mm512_load_si512(counters + kVector);
      hits_.first_indices[listed] = region_.first_index + block;
      listed += _mm512_test_epi32_mask(any, any) != 0;
    }
    for (; hits_.size < listed; ++hits_.size) {
      const ptrdiff_t block =
          hits_.first_indices[hits_.size] - region_.first_index;
#pragma GCC unroll 2
      for (ptrdiff_t at = 0; at < kBlock; at += kVector) {
        uint8_t* counters = region_.counters + block + at;
        Bucket(_mm512_load_si512(counters), block, at);
        _mm512_store_si512(counters, _mm512_setzero_si512());
      }
    }
  }

  CEREBRO_AVX512 inline bool found_unseen() const {
    return _mm512_test_epi32_mask(unseen_, unseen_) != 0;
  }
  size_t hit_count() const { return hits_.size; }

 private:
  CEREBRO_AVX512 inline void Bucket(__m512i counts, ptrdiff_t block,
                                    ptrdiff_t at) {
    const __m512i nibble = _mm512_set1_epi8(15);
    const __m512i buckets = _mm512_max_epu8(
        _mm512_shuffle_epi8(low_, counts & nibble),
        _mm512_shuffle_epi8(high_, _mm512_srli_epi16(counts, 4) & nibble));
    unseen_ |= buckets & ~_mm512_loadu_si512(region_.seen + block + at);
    _mm512_storeu_si512(hits_.buckets + hits_.size * kBlock + at, buckets);
  }

  const __m512i low_;
  const __m512i high_;
  __m512i unseen_;
  const CounterRegion region_;
  HitBlocks hits_;
};

}  // namespace

CEREBRO_AVX512 __attribute__((flatten)) bool ScanAvx512(
    const CounterRegion& region, const BucketTable& table, HitBlocks& hits) {
  return ScanWith<Scanner>(region, table, hits);
}

}  // namespace cerebro
