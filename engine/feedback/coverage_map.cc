#include "engine/feedback/coverage_map.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "engine/base/random.h"
#include "sancov-hooks/compare_log.h"

extern "C" {
__attribute__((weak)) extern uint8_t __start___libfuzzer_extra_counters[];
__attribute__((weak)) extern uint8_t __stop___libfuzzer_extra_counters[];
}

namespace cerebro {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr size_t kPadding = kScanBlockSize;

// The auxiliary counters are the value profile, the extra counters, and one
// block for the stack, in that order and whether in use or not.
size_t ExtraCounterCount() {
  return __stop___libfuzzer_extra_counters - __start___libfuzzer_extra_counters;
}
size_t StackBlockOffset() {
  return hooks::kValueProfileSize + ExtraCounterCount();
}

}  // namespace

CoverageMap::CoverageMap(const Options& options)
    : options_(options),
      scan_(FastestScan()),
      buckets_(options.use_counters ? kHitCountBuckets : kSingleBucket),
      seen_auxiliary_(StackBlockOffset() + kScanBlockSize + 2 * kPadding) {
  FollowModules();
}

bool CoverageMap::HasExtraCounters() { return ExtraCounterCount() > 0; }

void CoverageMap::FollowModules() {
  module_changes_ = hooks::module_changes.load();
  const size_t module_count = hooks::ModuleCount();
  size_t edges = 0;
  for (size_t i = 0; i < module_count; ++i) edges += hooks::GetModule(i).size;
  seen_edges_.resize(std::max(seen_edges_.size(), edges + 2 * kPadding));

  regions_.clear();
  int32_t first = 0;
  for (size_t i = 0; i < module_count; ++i) {
    const hooks::Module& module = hooks::GetModule(i);
    regions_.push_back(
        {module.counters, module.size, &seen_edges_[kPadding + first], first});
    first += module.size;
  }
  const auto add_auxiliary = [this](uint8_t* counters, size_t size,
                                    size_t offset) {
    regions_.push_back({counters, size, &seen_auxiliary_[kPadding + offset],
                        static_cast<int32_t>(kFirstAuxiliaryCounter + offset)});
  };
  if (options_.use_value_profile) {
    add_auxiliary(hooks::value_profile, hooks::kValueProfileSize, 0);
  }
  if (HasExtraCounters()) {
    add_auxiliary(__start___libfuzzer_extra_counters, ExtraCounterCount(),
                  hooks::kValueProfileSize);
  }

  size_t blocks = 2;  // The stack's, and the scan's spare.
  for (const CounterRegion& region : regions_) {
    blocks += region.size / kScanBlockSize + 2;
  }
  if (blocks > hit_indices_.size()) MakeRoomForHits(blocks);
}

void CoverageMap::MakeRoomForHits(size_t blocks) {
  hit_indices_.resize(blocks);
  // The last scan stays, though its place in the vector may have to move.
  const std::vector<uint8_t> last(hits_.buckets,
                                  hits_.buckets + hits_.size * kScanBlockSize);
  hit_buckets_.resize((blocks + 1) * kScanBlockSize);
  hits_.first_indices = hit_indices_.data();
  hits_.buckets =
      hit_buckets_.data() +
      -reinterpret_cast<uintptr_t>(hit_buckets_.data()) % kScanBlockSize;
  std::copy(last.begin(), last.end(), hits_.buckets);
}

bool CoverageMap::ScanStack(size_t stack_bytes) {
  // Four steps for each doubling.
  const int doublings = std::bit_width(stack_bytes / kShallowStackBytes) - 1;
  const size_t quarter = (stack_bytes >> doublings) / (kShallowStackBytes / 4);
  const size_t step = std::min(doublings * 4 + quarter % 4, kScanBlockSize - 1);
  const uint32_t first = kFirstAuxiliaryCounter + StackBlockOffset();
  uint8_t* buckets = hits_.buckets + hits_.size * kScanBlockSize;
#pragma GCC unroll 8
  for (size_t at = 0; at < kScanBlockSize; at += sizeof(ByteVector))
    *reinterpret_cast<volatile ByteVector*>(buckets + at) = ByteVector{};
  buckets[step] = 1;
  hits_.first_indices[hits_.size++] = first;
  return SeenBuckets(first + step) == 0;
}

void CoverageMap::ClearCounters() {
  if (modules_changed()) FollowModules();
  for (const CounterRegion& region : regions_) {
    std::memset(region.counters, 0, region.size);
  }
}

// Blocks of neighbouring regions can overlap and be out of order by less than
// a block, so a search narrows the candidates and each of those is tried.
uint8_t CoverageMap::HitBucket(int32_t counter) const {
  constexpr int32_t kBlock = kScanBlockSize;
  const int32_t* const begin = hits_.first_indices;
  const int32_t* const end = begin + hits_.size;
  for (const int32_t* at = std::lower_bound(begin, end, counter - 2 * kBlock);
       at != end && *at < counter + kBlock; ++at) {
    const uint32_t offset = counter - *at;
    if (offset >= kScanBlockSize) continue;
    const uint8_t bucket = hits_.buckets[(at - begin) * kBlock + offset];
    if (bucket != 0) return bucket;
  }
  return 0;
}

std::vector<Feature> CoverageMap::UncoveredHits() const {
  std::vector<Feature> features;
  const auto add = [&features](Feature it) { features.push_back(it); };
  for (size_t block = 0; block < hits_.size; ++block) {
    const uint32_t padded = hits_.first_indices[block] + kPadding;
    const uint8_t* seen =
        &(IsEdge(padded) ? seen_edges_
                         : seen_auxiliary_)[padded % kFirstAuxiliaryCounter];
    ForEachHitIn(
        block, [seen](size_t at) { return LoadVector(seen + at); }, add);
  }
  return features;
}

bool CoverageMap::HasNewEdge() const {
  const std::vector<Feature> features = UncoveredHits();
  return std::any_of(features.begin(), features.end(), [this](Feature it) {
    return IsEdge(CounterOf(it)) && !IsEdgeCovered(CounterOf(it));
  });
}

size_t CoverageMap::HitEdgeCount() const {
  size_t count = 0;
  ForEachEdgeBlock([&count](int32_t, const uint8_t* buckets) {
    uint8_t in_block = 0;  // A byte, so that the loop is vectorised.
    for (size_t i = 0; i < kScanBlockSize; ++i) in_block += buckets[i] != 0;
    count += in_block;
  });
  return count;
}

// The eight bits stand for 1, 2, 3, 4, 8, 16, 32 and 128 hits. Arithmetic, and
// not a table, so that the loop is vectorised.
uint64_t CoverageMap::LeastHitCount() const {
  uint64_t count = 0;
  ForEachEdgeBlock([&count](int32_t, const uint8_t* buckets) {
    uint16_t in_block = 0;
    for (size_t i = 0; i < kScanBlockSize; ++i) {
      const uint8_t bit = buckets[i];
      in_block +=
          static_cast<uint8_t>(bit - ((bit & 0x78) >> 1) - ((bit & 4) >> 2));
    }
    count += in_block;
  });
  return count;
}

uint64_t CoverageMap::Signature() const {
  constexpr uint64_t kStep = 0x9E3779B97F4A7C15;
  uint64_t signature = 0;
  ForEachEdgeBlock([&signature](int32_t first, const uint8_t* buckets) {
    uint64_t key = Mix(first + 0x5851F42D4C957F2D, kStep);
#pragma GCC unroll 8
    for (size_t at = 0; at < kScanBlockSize; at += 2 * sizeof(uint64_t)) {
      uint64_t words[2];
      std::memcpy(words, buckets + at, sizeof(words));
      signature += Mix(words[0] ^ key, words[1] ^ (key + kStep));
      key += 2 * kStep;
    }
  });
  return signature;
}

uint8_t CoverageMap::SeenBuckets(uint32_t counter) const {
  const std::vector<uint8_t>& seen =
      IsEdge(counter) ? seen_edges_ : seen_auxiliary_;
  const size_t at = kPadding + counter % kFirstAuxiliaryCounter;
  return at < seen.size() ? seen[at] : 0;
}

void CoverageMap::MarkCovered(Feature feature) {
  if (IsCovered(feature)) return;
  const uint32_t counter = CounterOf(feature);
  std::vector<uint8_t>& seen = IsEdge(counter) ? seen_edges_ : seen_auxiliary_;
  const size_t at = kPadding + counter % kFirstAuxiliaryCounter;
  if (at + kPadding >= seen.size()) {
    seen.resize(2 * (at + kPadding));
    FollowModules();
  }
  covered_edges_ += IsEdge(counter) && !IsEdgeCovered(counter);
  ++covered_features_;
  seen[at] |= BucketBitOf(feature);
}

}  // namespace cerebro
