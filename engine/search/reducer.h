#ifndef CEREBRO_ENGINE_SEARCH_REDUCER_H_
#define CEREBRO_ENGINE_SEARCH_REDUCER_H_

#include <optional>
#include <string>

#include "absl/strings/string_view.h"
#include "engine/search/search_state.h"

namespace cerebro {

// The parent of a turn's mutants, which gives way to any smaller equal among
// them. The corpus hears only of the last one.
class Reducer {
 public:
  explicit Reducer(SearchState& state) : state_(state) {}

  void BeginTurn(SeedId seed, bool may_reduce);

  SeedId seed() const { return seed_; }
  const Parent& parent() const { return parent_; }
  void SetLayout(const Layout& layout) { parent_.layout = layout; }
  bool can_reduce() const { return reducible_size_ > 0; }

  // For the mutant that was scanned last. Returns whether it is the parent now.
  bool Offer(absl::string_view mutant, const Layout& layout) {
    return mutant.size() < reducible_size_ && TakeIfEqual(mutant, layout);
  }

  // Returns whether the parent has shrunk enough to replace its seed.
  bool EndTurn();

  // After a counted run of the parent: its record, unless that run has lost a
  // claim or costs far more than the seed's.
  std::optional<SeedRecord> Replacement(uint64_t hook_calls) const;

 private:
  bool TakeIfEqual(absl::string_view mutant, const Layout& layout);
  bool HitsClaims() const;

  SearchState& state_;
  SeedId seed_ = 0;
  Parent parent_;
  size_t reducible_size_ = 0;  // A mutant below it may replace the parent.
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SEARCH_REDUCER_H_
