#ifndef CEREBRO_ENGINE_MUTATE_MUTATOR_H_
#define CEREBRO_ENGINE_MUTATE_MUTATOR_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>

#include "absl/strings/string_view.h"
#include "engine/base/random.h"
#include "engine/base/tuning.h"
#include "engine/mutate/edit.h"

namespace cerebro {

// Draws from a set of choices, the more often the more finds they have yielded.
template <size_t kChoices>
class YieldTable {
 public:
  // A choice with a prior weight of 0 is never drawn.
  void SetPriors(const std::array<double, kChoices>& priors);

  uint8_t Draw(uint8_t random) const { return slots_[random]; }
  void NoteUse(uint8_t choice) { ++uses_[choice]; }
  void NoteFind(uint8_t choice, double worth) { finds_[choice] += worth; }

  // Brings the draw up to date, and lets the record so far fade a little.
  void Refresh();

 private:
  std::array<double, kChoices> priors_ = {};
  std::array<double, kChoices> uses_ = {};
  std::array<double, kChoices> finds_ = {};
  std::array<uint8_t, 256> slots_ = {};
};

// Stacked havoc. It learns which operators and which stack heights pay, for
// text and for binary seeds apart.
class Mutator {
 public:
  static constexpr size_t kOperatorCount = 34;
  static constexpr size_t kMaxStack = 16;

  struct Options {
    bool cross_over = true;
    bool only_ascii = false;
    size_t max_stack = kMaxStack;
    Tuning tuning = {};
  };

  // `random` and `sources` must outlive the mutator.
  Mutator(const Options& options, Random& random, EditSources& sources);

  // Sets up for the mutants of `seed`. `focus` is where it differs from its
  // parent, or Edit::kNoFocus.
  void BeginTurn(absl::string_view seed, size_t focus);

  // Mutates the `size` bytes at `data`, which has room for `limit`. Returns
  // the new size, from 1 to `limit`, or 0 if `limit` is 0.
  size_t Mutate(uint8_t* data, size_t size, size_t limit) {
    return Mutate(data, size, limit, options_.max_stack);
  }

  // As Mutate(), for one value that a custom mutator has taken out of an input.
  size_t MutateValue(uint8_t* data, size_t size, size_t limit);

  // Credits the edits of the last mutant, which was new.
  void Reward(bool found_edge);

  // Where the last mutant was edited last.
  size_t last_focus() const { return last_focus_; }
  absl::Span<const Shift> last_shifts() const { return last_shifts_; }

  // The edits of the last mutant, as in "2 FlipBit-InsertToken-".
  std::string DescribeLast() const;

 private:
  static constexpr size_t kHeightCount = 5;  // Up to 1, 2, 4, 8 and 16 edits.

  struct Policy {
    YieldTable<kOperatorCount> operators;
    YieldTable<kHeightCount> heights;
    uint32_t mutants_since_refresh = 0;
  };

  size_t Mutate(uint8_t* data, size_t size, size_t limit, size_t max_stack);

  const Options options_;
  Random& random_;
  EditSources& sources_;
  Policy binary_policy_;
  Policy text_policy_;
  Policy* policy_ = &binary_policy_;
  size_t seed_focus_ = Edit::kNoFocus;

  std::array<uint8_t, kMaxStack> last_edits_ = {};
  size_t last_edit_count_ = 0;
  uint8_t last_height_ = 0;
  size_t last_focus_ = Edit::kNoFocus;
  std::vector<Shift> last_shifts_;
  Dictionary::Token* last_token_ = nullptr;
};

bool LooksLikeText(absl::string_view input);

// Makes every byte printable or white space.
void ForceAscii(uint8_t* data, size_t size);
inline void ForceAscii(std::string& input) {
  ForceAscii(reinterpret_cast<uint8_t*>(input.data()), input.size());
}

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_MUTATE_MUTATOR_H_
