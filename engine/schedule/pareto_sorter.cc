#include "engine/schedule/pareto_sorter.h"

#include "engine/schedule/vectorize.h"

namespace cerebro {
namespace {

// Past this many updates in a cycle, counting all dominators afresh at its end
// is cheaper than keeping the counts right.
constexpr size_t kMaxCountedUpdates = 256;

struct DominatorTally {
  int32_t all = 0;
  int32_t waiting = 0;
};

// Compares `seed` with the first `count` seeds. Each that it dominates gains
// `step` dominators, and `rank_step` in rank if it is waiting.
CEREBRO_VECTORIZE DominatorTally CompareWithAll(
    const PenaltyColumns& columns, SeedId seed, size_t count, int32_t step,
    int32_t rank_step, const int32_t* __restrict is_waiting,
    int32_t* __restrict dominators, int32_t* __restrict ranks) {
  const int32_t* column[Objectives::kCount];
  int32_t own[Objectives::kCount];
  for (size_t k = 0; k < Objectives::kCount; ++k) {
    column[k] = columns[k].data();
    own[k] = column[k][seed];
  }
  int32_t all = 0;
  int32_t waiting = 0;
  for (size_t i = 0; i < count; ++i) {
    int32_t better = 0;
    int32_t worse = 0;
    for (size_t k = 0; k < Objectives::kCount; ++k) {
      better |= -int32_t{own[k] < column[k][i]};
      worse |= -int32_t{own[k] > column[k][i]};
    }
    const int32_t dominates = better & ~worse;
    const int32_t is_dominated = worse & ~better;
    dominators[i] += dominates & step;
    ranks[i] += dominates & is_waiting[i] & rank_step;
    all -= is_dominated;
    waiting += is_dominated & is_waiting[i];
  }
  return {all, waiting};
}

}  // namespace

SeedId ParetoSorter::Add(const Objectives& objectives) {
  const auto penalties = objectives.Penalties();
  for (size_t k = 0; k < penalties.size(); ++k) {
    penalties_[k].push_back(penalties[k]);
  }
  dominators_.push_back(0);
  ranks_.push_back(0);
  is_waiting_.push_back(0);
  return size() - 1;
}

void ParetoSorter::Update(SeedId seed, const Objectives& objectives) {
  const bool keeps_counts =
      seed < sorted_count_ && ++updates_in_cycle_ <= kMaxCountedUpdates;
  if (keeps_counts) CompareWithSorted(seed, -1, /*adjust_ranks=*/false);
  const auto penalties = objectives.Penalties();
  for (size_t k = 0; k < penalties.size(); ++k) {
    penalties_[k][seed] = penalties[k];
  }
  if (keeps_counts) CompareWithSorted(seed, +1, /*adjust_ranks=*/false);
}

SeedId ParetoSorter::Next() {
  if (frontier_.empty()) {
    AdmitFreshSeeds();
    if (waiting_.empty()) BeginCycle();
    FillFrontier();
  }
  const SeedId seed = frontier_.front();
  frontier_.pop_front();
  return seed;
}

ParetoSorter::QueueSizes ParetoSorter::queue_sizes() const {
  return {frontier_.size(), waiting_.size(), size() - sorted_count_,
          sorted_count_ - frontier_.size() - waiting_.size()};
}

void ParetoSorter::CompareWithSorted(SeedId seed, int32_t step,
                                     bool adjust_ranks) {
  const DominatorTally tally =
      CompareWithAll(penalties_, seed, sorted_count_, step, adjust_ranks,
                     is_waiting_.data(), dominators_.data(), ranks_.data());
  dominators_[seed] = tally.all;
  if (adjust_ranks) ranks_[seed] = queue_rank_ + 1 + tally.waiting;
}

void ParetoSorter::AdmitFreshSeeds() {
  const bool is_first_batch = sorted_count_ == 0;
  if (is_first_batch) ranks_ = dominators_ = CountDominators(penalties_);
  for (; sorted_count_ < size(); ++sorted_count_) {
    const SeedId seed = sorted_count_;
    if (!is_first_batch) CompareWithSorted(seed, +1, /*adjust_ranks=*/true);
    is_waiting_[seed] = 1;
    waiting_.emplace(ranks_[seed], seed);
  }
}

void ParetoSorter::BeginCycle() {
  ++cycle_;
  if (updates_in_cycle_ > kMaxCountedUpdates)
    dominators_ = CountDominators(penalties_);
  updates_in_cycle_ = 0;
  ranks_ = dominators_;
  for (SeedId seed = 0; seed < size(); ++seed) {
    is_waiting_[seed] = 1;
    waiting_.emplace(ranks_[seed], seed);
  }
}

// Eq. 9: the frontier is the seeds of the lowest rank present.
void ParetoSorter::FillFrontier() {
  while (!waiting_.empty()) {
    const auto [rank, seed] = waiting_.top();
    if (!frontier_.empty() && rank > queue_rank_) break;
    waiting_.pop();
    if (rank != ranks_[seed]) {
      waiting_.emplace(ranks_[seed], seed);
      continue;
    }
    queue_rank_ = rank;
    is_waiting_[seed] = 0;
    frontier_.push_back(seed);
  }
}

}  // namespace cerebro
