// Shrinks values that only fail together.

#include <algorithm>
#include <map>

#include "engine/gtest/shrink/trial.h"

namespace cerebro::gtest {
namespace {

// Pairs are tried among this many.
constexpr size_t kMaxIntegers = 24;
constexpr size_t kMaxElements = 32;

bool IsCount(const Type& type) {
  return type.shape.kind == Shape::kInteger && type.choices.empty();
}

class LinkedShrinker {
 public:
  explicit LinkedShrinker(Trial& trial)
      : trial_(trial), slots_(SlotsOf(trial.type(), trial.root())) {
    for (const Slot& slot : slots_) {
      if (IsCount(*slot.type) && slot.value->number != 0)
        integers_.push_back(slot);
    }
  }

  void Run() {
    const size_t gains = trial_.gains();
    ShrinkEquals();
    if (trial_.gains() > gains) return;
    for (const Slot& slot : slots_) {
      if (CutWithIntegers(slot) || (slot.type->is_list() && CutTwo(slot)))
        return;
    }
    Relabel();
    if (integers_.size() > 2) ShrinkNumbers(trial_, integers_, false);
    integers_.resize(std::min(integers_.size(), kMaxIntegers));
    for (size_t i = 0; i < integers_.size(); ++i) {
      for (size_t j = i + 1; j < integers_.size(); ++j) {
        ShrinkNumbers(trial_, {integers_[i], integers_[j]}, false);
        Transfer(integers_[i], integers_[j]);
      }
    }
  }

 private:
  void ShrinkEquals() {
    std::map<std::pair<int, uint64_t>, std::vector<Slot>> numbers;
    std::map<std::string, std::vector<Slot>> texts;
    for (const Slot& slot : slots_) {
      const Type& type = *slot.type;
      if (type.is_text()) texts[slot.value->bytes].push_back(slot);
      if (!type.is_number()) continue;
      const int sort =
          IsCount(type) ? 0 : 16 * type.shape.kind + type.shape.width;
      numbers[{sort, type.Widened(slot.value->number)}].push_back(slot);
    }
    for (const auto& [bytes, equals] : texts) {
      if (equals.size() > 1) ShrinkTexts(trial_, equals, false);
    }
    for (const auto& [number, equals] : numbers) {
      if (equals.size() < 2) continue;
      ShrinkNumbers(trial_, equals, false);
      // Others may be equal only by chance.
      std::map<const Type*, std::vector<Slot>> alike;
      for (const Slot& slot : equals) alike[slot.type].push_back(slot);
      for (const Slot& slot : equals) {
        if (const auto part = std::move(alike[slot.type]); part.size() > 1)
          ShrinkNumbers(trial_, part, false);
      }
    }
  }

  // Where only equality matters, as for keys, the numbers are to count up from
  // zero.
  void Relabel() {
    std::vector<Slot> counts;
    for (const Slot& slot : slots_) {
      if (IsCount(*slot.type) && counts.size() < kMaxIntegers)
        counts.push_back(slot);
    }
    for (const Slot& slot : counts) {
      const uint64_t old = slot.value->number;
      if (!slot.type->shape.is_signed || slot.type->AsSigned(old) >= 0)
        continue;
      uint64_t unused = 0;
      while (std::any_of(counts.begin(), counts.end(), [&](const Slot& it) {
        return it.value->number == unused;
      }))
        ++unused;
      trial_.TryNumbers(counts, [&](const Slot& it) {
        return it.value->number == old ? unused : it.value->number;
      });
    }
    for (size_t i = 0; i < counts.size(); ++i) {
      for (size_t j = i + 1; j < counts.size(); ++j) {
        const uint64_t high = counts[i].value->number;
        const uint64_t low = counts[j].value->number;
        if (low >= high || high > kMaxIntegers) continue;
        trial_.TryNumbers(
            absl::MakeSpan(counts).subspan(i), [&](const Slot& it) {
              const uint64_t number = it.value->number;
              return number == high ? low : number == low ? high : number;
            });
      }
    }
  }

  // An integer may be the size of a container, an index into it, or a capacity.
  bool CutWithIntegers(const Slot& slot) {
    const Type& type = *slot.type;
    if (!type.is_list() && !type.is_text()) return false;
    Value& value = *slot.value;
    const std::vector<Slot> inside = SlotsOf(type, value);
    std::vector<Slot> outside;
    for (const Slot& integer : integers_) {
      if (outside.size() < kMaxIntegers &&
          std::none_of(inside.begin(), inside.end(), [&](const Slot& it) {
            return it.value == integer.value;
          }))
        outside.push_back(integer);
    }
    if (outside.empty()) return false;
    const size_t gains = trial_.gains();
    ForEachBlock(trial_,
                 type.is_text() ? value.bytes.size() : value.parts.size(),
                 type.min_size(), [&](size_t begin, size_t end) {
                   Value other = value;
                   if (type.is_list()) {
                     other.parts.erase(other.parts.begin() + begin,
                                       other.parts.begin() + end);
                   } else if (type.Fit(other.bytes.erase(begin, end - begin)) !=
                              other.bytes) {
                     return false;
                   }
                   std::swap(value, other);
                   if (Lower(outside, end - begin)) return true;
                   std::swap(value, other);
                   return false;
                 });
    return trial_.gains() > gains;
  }

  // Tries each of `integers` alone, and then all that are large enough.
  bool Lower(const std::vector<Slot>& integers, uint64_t step) {
    const auto lower = [step](const Slot& it) {
      return it.value->number - step;
    };
    std::vector<Slot> large;
    for (const Slot& slot : integers) {
      const uint64_t number = slot.type->Widened(slot.value->number);
      if (number < step || number > INT32_MAX) continue;
      if (trial_.TryNumbers({slot}, lower)) return true;
      large.push_back(slot);
    }
    return large.size() > 1 && trial_.TryNumbers(large, lower);
  }

  // Such as a call and the one that undoes it.
  bool CutTwo(const Slot& slot) {
    std::vector<Value>& items = slot.value->parts;
    if (items.size() > kMaxElements || items.size() < slot.type->min_size() + 2)
      return false;
    for (size_t last = items.size(); last-- > 1;) {
      for (size_t first = 0; first < last; ++first) {
        std::vector<Value> fewer = items;
        fewer.erase(fewer.begin() + last);
        fewer.erase(fewer.begin() + first);
        if (trial_.Try(items, std::move(fewer))) return true;
      }
    }
    return false;
  }

  // Keeps their sum.
  void Transfer(const Slot& from, const Slot& to) {
    const auto left = [&] {
      return static_cast<int64_t>(from.type->Widened(from.value->number));
    };
    for (int64_t step = left(); step > 0 && left() > 0; step /= 2) {
      if (step > left()) continue;
      trial_.TryNumbers({from, to}, [&](const Slot& slot) {
        return slot.value->number + (slot.value == to.value ? step : -step);
      });
    }
  }

  Trial& trial_;
  const std::vector<Slot> slots_;
  std::vector<Slot> integers_;  // Those that are not 0.
};

}  // namespace

void ShrinkLinked(Trial& trial) { LinkedShrinker(trial).Run(); }

}  // namespace cerebro::gtest
