#include "engine/gtest/shrink/trial.h"

#include <algorithm>

#include "engine/gtest/values/encoding.h"

namespace cerebro::gtest {

Trial::Trial(const Type& type, Value& root, Judge judge)
    : type_(type), root_(root), judge_(judge) {
  judged_.insert(std::hash<std::string>()(Encode(type_, root_)));
}

bool Trial::Holds() {
  if (is_over_ ||
      !judged_.insert(std::hash<std::string>()(Encode(type_, root_))).second)
    return false;
  const Verdict verdict = judge_(root_);
  is_over_ = verdict == Verdict::kGiveUp;
  gains_ += verdict == Verdict::kSameBug;
  return verdict == Verdict::kSameBug;
}

bool Trial::TryNumbers(absl::Span<const Slot> slots,
                       absl::FunctionRef<uint64_t(const Slot&)> bits_for) {
  std::vector<uint64_t> others;
  for (const Slot& slot : slots) {
    others.push_back(bits_for(slot) & slot.type->mask());
    if (slot.type->Allowed(others.back()) != others.back()) return false;
  }
  const auto exchange = [&] {
    for (size_t i = 0; i < slots.size(); ++i)
      std::swap(slots[i].value->number, others[i]);
  };
  exchange();
  if (Holds()) return true;
  exchange();
  return false;
}

void ForEachBlock(Trial& trial, size_t size, size_t least,
                  absl::FunctionRef<bool(size_t begin, size_t end)> cut) {
  // Where so many blocks have stayed, it is the size that matters.
  constexpr size_t kMaxFruitlessBlocks = 512;
  size_t fruitless = 0;
  for (size_t length = size - std::min(size, least); length > 0; length /= 2) {
    for (size_t end = size; end > 0 && !trial.is_over();) {
      const size_t begin = end - std::min(end, length);
      if (size - (end - begin) >= least && cut(begin, end)) {
        size -= end - begin;
        fruitless = 0;
      } else if (++fruitless > kMaxFruitlessBlocks) {
        break;
      }
      end = begin;
    }
  }
}

void ForEachHalf(Trial& trial, size_t begin, size_t end,
                 absl::FunctionRef<bool(size_t begin, size_t end)> make_plain) {
  if (trial.is_over() || make_plain(begin, end) || end - begin < 2) return;
  const size_t middle = begin + (end - begin) / 2;
  ForEachHalf(trial, begin, middle, make_plain);
  ForEachHalf(trial, middle, end, make_plain);
}

}  // namespace cerebro::gtest
