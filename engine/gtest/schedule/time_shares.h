#ifndef CEREBRO_ENGINE_GTEST_SCHEDULE_TIME_SHARES_H_
#define CEREBRO_ENGINE_GTEST_SCHEDULE_TIME_SHARES_H_

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

namespace cerebro::gtest {

// Cuts a time into slices for several tests. Half goes to all alike. The rest
// goes by weight, which is high for a test that still finds new coverage.
class TimeShares {
 public:
  struct Slice {
    size_t test;
    int64_t seconds;
  };
  enum class Outcome : uint8_t { kStillFinds, kFindsNothing, kIsDone };

  TimeShares(size_t tests, int64_t seconds) : shares_(tests), whole_(seconds) {}

  // Each test gets a first slice, even when no time is left.
  std::optional<Slice> Next(double seconds_left) const {
    const auto count = static_cast<int64_t>(shares_.size());
    const Share* best = nullptr;
    size_t open = 0;
    for (const Share& share : shares_) {
      const size_t index = &share - shares_.data();
      if (share.seconds == 0) {
        return Slice{
            index, std::max<int64_t>(1, whole_ / (count > 1 ? 2 * count : 1))};
      }
      if (share.weight == 0) continue;
      ++open;
      if (best == nullptr ||
          share.seconds * best->weight < best->seconds * share.weight)
        best = &share;
    }
    const auto left = static_cast<int64_t>(seconds_left + 0.25);
    if (best == nullptr || left < 1) return std::nullopt;
    return Slice{
        static_cast<size_t>(best - shares_.data()),
        open == 1 ? left : std::clamp<int64_t>(whole_ / (4 * count), 1, left)};
  }

  void Note(const Slice& slice, Outcome outcome) {
    Share& share = shares_[slice.test];
    share.seconds += slice.seconds;
    share.weight = outcome == Outcome::kIsDone ? 0
                   : outcome == Outcome::kStillFinds
                       ? kWeightOfFinds
                       : std::max<int64_t>(1, share.weight / 2);
  }

 private:
  static constexpr int64_t kWeightOfFinds = 8;

  struct Share {
    int64_t seconds = 0;
    int64_t weight = 1;
  };

  std::vector<Share> shares_;
  const int64_t whole_;
};

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_SCHEDULE_TIME_SHARES_H_
