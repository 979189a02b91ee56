#include "engine/search/reducer.h"

#include <algorithm>

namespace cerebro {
namespace {

// A smaller input does not replace one that costs this many times less.
constexpr uint64_t kMaxCostGrowth = 2;
// Nor one that it falls this far short of in edges: the claims alone may leave
// out the rest of a valid input, which later mutants would need.
constexpr double kLeastEdgesKept = 0.9;
// A replacement costs a counted run and a file, so it has to be worth them.
constexpr double kLargestSizeKept = 7.0 / 8;
// After so many runs with none, any will do.
constexpr uint64_t kRunsPerSmallReduction = 4096;

}  // namespace

void Reducer::BeginTurn(SeedId seed, bool may_reduce) {
  seed_ = seed;
  parent_.bytes = state_.corpus.inputs()[seed];
  parent_.focus = state_.corpus.seed(seed).focus;
  parent_.layout = state_.corpus.seed(seed).layout;
  parent_.layout.Prune(parent_.bytes);
  reducible_size_ = may_reduce && !state_.corpus.seed(seed).is_pinned
                        ? parent_.bytes.size()
                        : 0;
}

bool Reducer::HitsClaims() const {
  const std::vector<Feature>& claims = state_.corpus.seed(seed_).claims;
  return std::all_of(claims.begin(), claims.end(), [this](Feature feature) {
    return state_.coverage.WasHit(feature);
  });
}

bool Reducer::TakeIfEqual(absl::string_view mutant, const Layout& layout) {
  if (mutant.empty() || !HitsClaims() ||
      state_.coverage.HitEdgeCount() <
          kLeastEdgesKept * state_.scheduler.Edges(seed_)) {
    return false;
  }
  // Keep the focus on the same bytes, if they were behind the cut.
  const size_t same =
      std::mismatch(mutant.begin(), mutant.end(), parent_.bytes.begin()).first -
      mutant.begin();
  if (parent_.focus != Edit::kNoFocus && parent_.focus > same) {
    parent_.focus -=
        std::min(parent_.focus - same, parent_.bytes.size() - mutant.size());
  }
  parent_.bytes.assign(mutant.data(), mutant.size());
  parent_.layout = layout;
  parent_.layout.Prune(mutant);
  reducible_size_ = mutant.size();
  return true;
}

bool Reducer::EndTurn() {
  reducible_size_ = 0;
  const size_t size = state_.corpus.inputs()[seed_].size();
  const uint64_t runs = state_.scheduler.Runs(seed_) -
                        state_.corpus.seed(seed_).runs_at_reduction;
  return parent_.bytes.size() <= kLargestSizeKept * size ||
         (parent_.bytes.size() < size && runs >= kRunsPerSmallReduction);
}

std::optional<SeedRecord> Reducer::Replacement(uint64_t hook_calls) const {
  if (!HitsClaims()) return std::nullopt;
  SeedRecord record;
  record.trace = state_.TraceOfLastRun(parent_.bytes.size(), hook_calls);
  if (record.trace.cost > kMaxCostGrowth * state_.scheduler.Cost(seed_))
    return std::nullopt;
  record.input = parent_.bytes;
  record.claims = state_.corpus.seed(seed_).claims;
  record.details.replaces = ContentHash(state_.corpus.inputs()[seed_]);
  record.details.focus = parent_.focus;
  record.details.is_transient = state_.corpus.seed(seed_).is_transient;
  record.details.inherited_size = state_.corpus.seed(seed_).inherited_size;
  return record;
}

}  // namespace cerebro
