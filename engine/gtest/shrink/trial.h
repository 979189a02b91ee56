#ifndef CEREBRO_ENGINE_GTEST_SHRINK_TRIAL_H_
#define CEREBRO_ENGINE_GTEST_SHRINK_TRIAL_H_

#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "engine/gtest/values/type.h"

namespace cerebro::gtest {

enum class Verdict { kSameBug, kNotThatBug, kGiveUp };
using Judge = absl::FunctionRef<Verdict(const Value&)>;

// The value that is being shrunk. Edits are made in place, and undone unless
// they keep the bug. No value is judged twice, so no edits go round in circles.
class Trial {
 public:
  Trial(const Type& type, Value& root, Judge judge);

  const Type& type() const { return type_; }
  Value& root() { return root_; }
  bool is_over() const { return is_over_; }
  // How many edits have been kept.
  size_t gains() const { return gains_; }

  // Judges the value as it is now. The caller undoes its edit on false.
  bool Holds();

  template <typename T>
  bool Try(T& place, T candidate) {
    if (is_over_ || place == candidate) return false;
    std::swap(place, candidate);
    if (Holds()) return true;
    std::swap(place, candidate);
    return false;
  }

  // Gives each number of `slots` new bits, if its type allows them.
  bool TryNumbers(absl::Span<const Slot> slots,
                  absl::FunctionRef<uint64_t(const Slot&)> bits_for);

 private:
  const Type& type_;
  Value& root_;
  const Judge judge_;
  absl::flat_hash_set<uint64_t> judged_;
  size_t gains_ = 0;
  bool is_over_ = false;
};

// The steps of Shrink(). A thorough step also tries what seldom helps.

// `slots` are numbers of one value, which keep their distances.
void ShrinkNumbers(Trial& trial, absl::Span<const Slot> slots,
                   bool is_thorough);
// `slots` are equal strings, which stay so.
void ShrinkTexts(Trial& trial, absl::Span<const Slot> slots, bool is_thorough);
// Edits several values at once. Stops at the first gain that moves any.
void ShrinkLinked(Trial& trial);

// Calls `cut` for blocks of the whole spare size, then of half, and so on. It
// returns whether it has removed the block.
void ForEachBlock(Trial& trial, size_t size, size_t least,
                  absl::FunctionRef<bool(size_t begin, size_t end)> cut);

// Calls `make_plain` for the whole range, and where it fails, for each half.
void ForEachHalf(Trial& trial, size_t begin, size_t end,
                 absl::FunctionRef<bool(size_t begin, size_t end)> make_plain);

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_SHRINK_TRIAL_H_
