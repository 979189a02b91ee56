#include <immintrin.h>

#include "engine/feedback/vector_scan.h"

#define CEREBRO_AVX2 __attribute__((target("avx2")))

namespace cerebro {
namespace {

constexpr ptrdiff_t kVector = sizeof(__m256i);

CEREBRO_AVX2 inline __m256i Load(const uint8_t* bytes) {
  return _mm256_loadu_si256(reinterpret_cast<const __m256i*>(bytes));
}

CEREBRO_AVX2 inline void Store(uint8_t* bytes, __m256i value) {
  _mm256_storeu_si256(reinterpret_cast<__m256i*>(bytes), value);
}

CEREBRO_AVX2 inline __m256i LoadTwice(const uint8_t* bytes) {
  return _mm256_broadcastsi128_si256(
      _mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes)));
}

// Works on copies: a store through a byte pointer could alias anything else.
class Scanner {
 public:
  CEREBRO_AVX2 Scanner(const CounterRegion& region, const BucketTable& table,
                       const HitBlocks& hits)
      : low_(LoadTwice(table.low_nibble)),
        high_(LoadTwice(table.high_nibble)),
        unseen_(_mm256_setzero_si256()),
        region_(region),
        hits_(hits) {}

  // The block at `block` also holds other data, which must not be written.
  CEREBRO_AVX2 inline void ScanPartialBlock(ptrdiff_t block) {
    const ptrdiff_t left = static_cast<ptrdiff_t>(region_.size) - block;
    const uint8_t* from = &kMasks[kBlock + (block < 0 ? block : 0)];
    const uint8_t* until =
        &kMasks[2 * kBlock - (left < kBlock ? left : kBlock)];
    uint32_t any = 0;
#pragma GCC unroll 4
    for (ptrdiff_t at = 0; at < kBlock; at += kVector) {
      uint8_t* counters = region_.counters + block + at;
      const __m256i counts =
          Load(counters) & Load(from + at) & Load(until + at);
      Bucket(counts, block, at);
      uint32_t set = ~_mm256_movemask_epi8(
          _mm256_cmpeq_epi8(counts, _mm256_setzero_si256()));
      any |= set;
      for (; set != 0; set &= set - 1) counters[__builtin_ctz(set)] = 0;
    }
    hits_.first_indices[hits_.size] = region_.first_index + block;
    hits_.size += any != 0;
  }

  // Lists the blocks that are not zero, then buckets those. Neither loop has a
  // branch that depends on the counters.
  CEREBRO_AVX2 inline void ScanWholeBlocks(ptrdiff_t begin, ptrdiff_t end) {
    size_t listed = hits_.size;
    for (ptrdiff_t block = begin; block < end; block += kBlock) {
      const uint8_t* counters = region_.counters + block;
      const __m256i any = Load(counters) | Load(counters + kVector) |
                          Load(counters + 2 * kVector) |
                          Load(counters + 3 * kVector);
      hits_.first_indices[listed] = region_.first_index + block;
      listed += !_mm256_testz_si256(any, any);
    }
    for (; hits_.size < listed; ++hits_.size) {
      const ptrdiff_t block =
          hits_.first_indices[hits_.size] - region_.first_index;
#pragma GCC unroll 4
      for (ptrdiff_t at = 0; at < kBlock; at += kVector) {
        uint8_t* counters = region_.counters + block + at;
        Bucket(Load(counters), block, at);
        Store(counters, _mm256_setzero_si256());
      }
    }
  }

  CEREBRO_AVX2 inline bool found_unseen() const {
    return !_mm256_testz_si256(unseen_, unseen_);
  }
  size_t hit_count() const { return hits_.size; }

 private:
  CEREBRO_AVX2 inline void Bucket(__m256i counts, ptrdiff_t block,
                                  ptrdiff_t at) {
    const __m256i nibble = _mm256_set1_epi8(15);
    const __m256i buckets = _mm256_max_epu8(
        _mm256_shuffle_epi8(low_, counts & nibble),
        _mm256_shuffle_epi8(high_, _mm256_srli_epi16(counts, 4) & nibble));
    unseen_ |= _mm256_andnot_si256(Load(region_.seen + block + at), buckets);
    Store(hits_.buckets + hits_.size * kBlock + at, buckets);
  }

  const __m256i low_;
  const __m256i high_;
  __m256i unseen_;
  const CounterRegion region_;
  HitBlocks hits_;
};

CEREBRO_AVX2 __attribute__((flatten)) bool ScanAvx2(const CounterRegion& region,
                                                    const BucketTable& table,
                                                    HitBlocks& hits) {
  return ScanWith<Scanner>(region, table, hits);
}

}  // namespace

std::vector<ScanFunction> VectorScans() {
  __builtin_cpu_init();
  std::vector<ScanFunction> scans;
  // Processors from before VBMI2 lower their clock for AVX-512.
  if (__builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512vbmi2"))
    scans.push_back(ScanAvx512);
  if (__builtin_cpu_supports("avx2")) scans.push_back(ScanAvx2);
  return scans;
}

}  // namespace cerebro
