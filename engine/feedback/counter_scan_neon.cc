#include <arm_neon.h>

#include "engine/feedback/vector_scan.h"

namespace cerebro {
namespace {

constexpr ptrdiff_t kVector = sizeof(uint8x16_t);

// Four bits for each byte, set if it is not zero.
inline uint64_t NonZero(uint8x16_t bytes) {
  const uint16x8_t pairs = vreinterpretq_u16_u8(vtstq_u8(bytes, bytes));
  return vget_lane_u64(vreinterpret_u64_u8(vshrn_n_u16(pairs, 4)), 0);
}

// Works on copies: a store through a byte pointer could alias anything else.
class Scanner {
 public:
  Scanner(const CounterRegion& region, const BucketTable& table,
          const HitBlocks& hits)
      : low_(vld1q_u8(table.low_nibble)),
        high_(vld1q_u8(table.high_nibble)),
        unseen_(vdupq_n_u8(0)),
        region_(region),
        hits_(hits) {}

  // The block at `block` also holds other data, which must not be written.
  void ScanPartialBlock(ptrdiff_t block) {
    const ptrdiff_t left = static_cast<ptrdiff_t>(region_.size) - block;
    const uint8_t* from = &kMasks[kBlock + (block < 0 ? block : 0)];
    const uint8_t* until =
        &kMasks[2 * kBlock - (left < kBlock ? left : kBlock)];
    uint64_t any = 0;
    for (ptrdiff_t at = 0; at < kBlock; at += kVector) {
      uint8_t* counters = region_.counters + block + at;
      const uint8x16_t counts =
          vld1q_u8(counters) & vld1q_u8(from + at) & vld1q_u8(until + at);
      Bucket(counts, block, at);
      uint64_t set = NonZero(counts) & 0x1111111111111111;
      any |= set;
      for (; set != 0; set &= set - 1) counters[__builtin_ctzll(set) / 4] = 0;
    }
    hits_.first_indices[hits_.size] = region_.first_index + block;
    hits_.size += any != 0;
  }

  // Lists the blocks that are not zero, then buckets those. Neither loop has a
  // branch that depends on the counters.
  void ScanWholeBlocks(ptrdiff_t begin, ptrdiff_t end) {
    size_t listed = hits_.size;
    for (ptrdiff_t block = begin; block < end; block += kBlock) {
      const auto load = [&](int vector) {
        return vld1q_u8(region_.counters + block + vector * kVector);
      };
      const uint8x16_t any = ((load(0) | load(1)) | (load(2) | load(3))) |
                             ((load(4) | load(5)) | (load(6) | load(7)));
      hits_.first_indices[listed] = region_.first_index + block;
      listed += NonZero(any) != 0;
    }
    for (; hits_.size < listed; ++hits_.size) {
      const ptrdiff_t block =
          hits_.first_indices[hits_.size] - region_.first_index;
#pragma GCC unroll 8
      for (ptrdiff_t at = 0; at < kBlock; at += kVector) {
        uint8_t* counters = region_.counters + block + at;
        Bucket(vld1q_u8(counters), block, at);
        vst1q_u8(counters, vdupq_n_u8(0));
      }
    }
  }

  bool found_unseen() const { return NonZero(unseen_) != 0; }
  size_t hit_count() const { return hits_.size; }

 private:
  void Bucket(uint8x16_t counts, ptrdiff_t block, ptrdiff_t at) {
    const uint8x16_t buckets =
        vmaxq_u8(vqtbl1q_u8(low_, counts & vdupq_n_u8(15)),
                 vqtbl1q_u8(high_, vshrq_n_u8(counts, 4)));
    unseen_ |= vbicq_u8(buckets, vld1q_u8(region_.seen + block + at));
    vst1q_u8(hits_.buckets + hits_.size * kBlock + at, buckets);
  }

  const uint8x16_t low_;
  const uint8x16_t high_;
  uint8x16_t unseen_;
  const CounterRegion region_;
  HitBlocks hits_;
};

__attribute__((flatten)) bool ScanNeon(const CounterRegion& region,
                                       const BucketTable& table,
                                       HitBlocks& hits) {
  return ScanWith<Scanner>(region, table, hits);
}

}  // namespace

std::vector<ScanFunction> VectorScans() { return {ScanNeon}; }

}  // namespace cerebro
