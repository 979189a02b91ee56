#include "engine/search/slow_edits.h"

#include <algorithm>

#include "engine/base/random.h"

namespace cerebro {
namespace {

// A run is slow at this many times the mean. Those that merely get further are
// not, and they are the best.
constexpr double kSlowFactor = 24;
// Below this part of the time, slow runs are not worth the look.
constexpr double kLeastSlowPart = 0.12;
constexpr uint32_t kRunsInMean = 16384;

// Edits of a byte may be slow for this many means in each run.
constexpr double kAllowance = 1.5;
constexpr double kLeastChance = 1.0 / 24;
constexpr float kPriorRuns = 4;
constexpr float kRunsUntilFading = 256;
constexpr size_t kMaxPosition = 1024;
constexpr size_t kWord = 8;

}  // namespace

void SlowEdits::FindCells(absl::string_view parent, absl::string_view mutant) {
  const auto byte = [parent](size_t at) -> uint64_t {
    return at < parent.size() ? static_cast<uint8_t>(parent[at]) : 256;
  };
  const auto add = [this](uint64_t key) {
    edited_[edited_count_++] = Mix(key + 1, 0x9E3779B97F4A7C15) % cells_.size();
  };
  const size_t shift = mutant.size() - parent.size();
  bool has_shifted = shift == 0;
  const size_t end = std::min({parent.size(), mutant.size(), kMaxPosition});
  const auto has_same_word = [&](size_t at, size_t mutant_at) {
    return at + kWord <= end && mutant_at < mutant.size() &&
           mutant_at + kWord <= mutant.size() &&
           __builtin_memcmp(parent.data() + at, mutant.data() + mutant_at,
                            kWord) == 0;
  };
  for (size_t at = 0; at < end && edited_count_ < edited_.size(); ++at) {
    while (has_same_word(at, has_shifted ? at + shift : at)) at += kWord;
    if (at == end) break;
    if (mutant[at] == parent[at] ||
        (has_shifted && at + shift < mutant.size() &&
         mutant[at + shift] == parent[at]))
      continue;
    // Whether all bytes behind it have moved.
    const uint64_t kind = has_shifted ? 0 : 1;
    has_shifted = true;
    add(kind << 50 | byte(0) << 40 | byte(1) << 30 | at);
    add((kind + 2) << 50 | byte(at - 2) << 30 | byte(at - 1) << 20 |
        byte(at) << 10 | byte(at + 1));
  }
}

double SlowEdits::ChanceOf(absl::string_view parent, absl::string_view mutant) {
  edited_count_ = 0;
  if (slow_time_ <= kLeastSlowPart * time_) return 1;
  FindCells(parent, mutant);
  float worst = 0;
  for (size_t i = 0; i < edited_count_; ++i) {
    const Cell& cell = cells_[edited_[i]];
    worst = std::max(worst, cell.slow_time / (cell.runs + kPriorRuns));
  }
  return worst <= kAllowance * time_
             ? 1
             : std::max(kLeastChance, kAllowance * time_ / worst);
}

void SlowEdits::NoteTime(double time) {
  const double slow_time = runs_ > 0 && time > kSlowFactor * time_ ? time : 0;
  runs_ += runs_ < kRunsInMean;
  time_ += (time - time_) / runs_;
  slow_time_ += (slow_time - slow_time_) / runs_;
  // The blame goes mostly to the bytes that have had it before.
  const auto suspicion = [this](size_t i) {
    const Cell& cell = cells_[edited_[i]];
    return time_ + cell.slow_time / (cell.runs + kPriorRuns);
  };
  double most = 0;
  for (size_t i = 0; i < edited_count_ && slow_time > 0; ++i)
    most = std::max(most, suspicion(i));
  const double part = std::min(1.0, 4.0 / std::max<size_t>(1, edited_count_));
  for (size_t i = 0; i < edited_count_; ++i) {
    Cell& cell = cells_[edited_[i]];
    if (slow_time > 0) cell.slow_time += part * slow_time * suspicion(i) / most;
    if (++cell.runs >= kRunsUntilFading)
      cell = {cell.runs / 2, cell.slow_time / 2};
  }
}

}  // namespace cerebro
