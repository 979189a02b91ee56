#include "engine/schedule/dominator_counts.h"

#include <algorithm>
#include <bitset>
#include <numeric>
#include <tuple>

#include "engine/schedule/vectorize.h"

namespace cerebro {
namespace {

constexpr size_t kBatchSize = 256;
using Batch = std::bitset<kBatchSize>;
constexpr size_t kOthers = Objectives::kCount - 1;

// Answers, for one objective and one batch of seeds: which of them are no
// worse than a given seed?
struct NoWorseSets {
  std::vector<uint32_t> levels;  // Each seed's penalty, as a dense rank.
  std::vector<uint16_t> set_of_level;
  std::array<Batch, kBatchSize + 1> sets;

  void Rank(const std::vector<int32_t>& penalties,
            const std::vector<SeedId>& order) {
    std::vector<int32_t> distinct = penalties;
    std::sort(distinct.begin(), distinct.end());
    distinct.erase(std::unique(distinct.begin(), distinct.end()),
                   distinct.end());
    for (SeedId seed : order) {
      levels.push_back(
          std::lower_bound(distinct.begin(), distinct.end(), penalties[seed]) -
          distinct.begin());
    }
    set_of_level.resize(distinct.size());
  }

  void Prepare(size_t begin, size_t end) {
    std::vector<size_t> members(end - begin);
    std::iota(members.begin(), members.end(), begin);
    std::sort(members.begin(), members.end(),
              [this](size_t a, size_t b) { return levels[a] < levels[b]; });
    auto next = set_of_level.begin();
    for (size_t i = 0; i < members.size(); ++i) {
      const auto level = set_of_level.begin() + levels[members[i]];
      std::fill(next, level, i);
      next = level;
      (sets[i + 1] = sets[i]).set(members[i] - begin);
    }
    std::fill(next, set_of_level.end(), members.size());
  }

  const Batch& For(size_t seed) const {
    return sets[set_of_level[levels[seed]]];
  }
};

// Adds to each seed's count the earlier seeds of the batch that are no worse.
CEREBRO_VECTORIZE void CountBatch(const NoWorseSets* others, size_t begin,
                                  std::vector<int32_t>& counts) {
  Batch earlier;
  for (size_t seed = begin; seed < counts.size(); ++seed) {
    Batch no_worse = earlier;
    for (size_t i = 0; i < kOthers; ++i) no_worse &= others[i].For(seed);
    counts[seed] += no_worse.count();
    if (seed - begin < kBatchSize) earlier[seed - begin] = true;
  }
}

}  // namespace

// In lexicographic order every dominator of a seed comes before it, and all
// that come before it are no worse in the first objective.
std::vector<int32_t> CountDominators(const PenaltyColumns& columns) {
  const size_t size = columns[0].size();
  const auto row = [&columns](SeedId seed) {
    return std::tie(columns[0][seed], columns[1][seed], columns[2][seed],
                    columns[3][seed], columns[4][seed]);
  };
  std::vector<SeedId> order(size);
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(),
            [&row](SeedId a, SeedId b) { return row(a) < row(b); });

  std::vector<NoWorseSets> others(kOthers);
  for (size_t i = 0; i < kOthers; ++i) others[i].Rank(columns[i + 1], order);
  std::vector<int32_t> no_worse(size);
  for (size_t begin = 0; begin < size; begin += kBatchSize) {
    for (NoWorseSets& sets : others) {
      sets.Prepare(begin, std::min(begin + kBatchSize, size));
    }
    CountBatch(others.data(), begin, no_worse);
  }

  // Equal seeds do not dominate each other: all get the count of the first.
  std::vector<int32_t> counts(size);
  for (size_t i = 0; i < size; ++i) {
    const bool repeats = i > 0 && row(order[i]) == row(order[i - 1]);
    counts[order[i]] = repeats ? counts[order[i - 1]] : no_worse[i];
  }
  return counts;
}

}  // namespace cerebro
