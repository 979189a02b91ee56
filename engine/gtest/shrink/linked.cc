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
      if (trial_.is_over()) return;
      if (CutWithIntegers(slot) ||
          (slot.type->is_list() && (Merge(slot) || CutTwo(slot))))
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
    absl::flat_hash_set<const Value*> inside;
    for (const Slot& it : SlotsOf(type, value)) inside.insert(it.value);
    std::vector<Slot> outside;
    for (const Slot& integer : integers_) {
      if (outside.size() < kMaxIntegers && !inside.contains(integer.value))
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

  // Drops elements whose integers others can take on, as of calls that add up.
  bool Merge(const Slot& list) {
    const size_t gains = trial_.gains();
    std::vector<Value>& items = list.value->parts;
    size_t misses = 0;
    for (size_t at = 0; at < items.size() && misses < kMaxElements &&
                        items.size() > list.type->min_size();) {
      if (MergeAway(list, at)) continue;
      ++at;
      ++misses;
    }
    return trial_.gains() > gains;
  }

  // The takers begin at the list's start, or beside the gap. Each takes all
  // that its bounds allow.
  bool MergeAway(const Slot& list, size_t at) {
    Value gone = list.value->parts[at];
    for (const Slot& giver : SlotsOf(*list.type->parts[0], gone)) {
      const Type& type = *giver.type;
      if (!IsCount(type) || giver.value->number == 0) continue;
      for (const size_t first : {size_t{0}, at - 1, at}) {
        Value fewer = *list.value;
        fewer.parts.erase(fewer.parts.begin() + at);
        uint64_t left = type.Widened(giver.value->number);
        for (size_t i = first; i < fewer.parts.size() && left != 0; ++i) {
          for (const Slot& taker :
               SlotsOf(*list.type->parts[0], fewer.parts[i])) {
            if (taker.type == &type)
              left = Pour(type, left, taker.value->number);
          }
        }
        if (left == 0 && trial_.Try(list.value->parts, std::move(fewer.parts)))
          return true;
      }
    }
    return false;
  }

  // Returns what is left of `amount`.
  static uint64_t Pour(const Type& type, uint64_t amount, uint64_t& number) {
    const bool goes_down =
        type.shape.is_signed && static_cast<int64_t>(amount) < 0;
    const uint64_t top = type.shape.is_signed ? type.mask() / 2 : type.mask();
    const uint64_t bound = type.shape.is_bounded
                               ? (goes_down ? type.shape.low : type.shape.high)
                               : top + goes_down;
    const uint64_t room =
        (goes_down ? number - bound : bound - number) & type.mask();
    uint64_t step = std::min(room, goes_down ? -amount : amount);
    if (goes_down) step = -step;
    const uint64_t sum = (number + step) & type.mask();
    if (type.Allowed(sum) != sum) return amount;
    number = sum;
    return amount - step;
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
