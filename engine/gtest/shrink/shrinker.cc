#include "engine/gtest/shrink/shrinker.h"

#include <algorithm>
#include <tuple>

#include "engine/gtest/values/encoding.h"

namespace cerebro::gtest {
namespace {

constexpr size_t kMaxElementsToSort = 64;

// Whether `a` would stand before `b` in a sorted list.
bool IsSimpler(const Type& type, const Value& a, const Value& b) {
  const auto head = [&type](const Value& value) {
    const bool is_negative = type.shape.kind == Shape::kInteger &&
                             type.shape.is_signed &&
                             type.AsSigned(value.number) < 0;
    return std::tuple(is_negative ? -value.number & type.mask() : value.number,
                      is_negative, value.parts.size(), value.bytes.size(),
                      absl::string_view(value.bytes));
  };
  if (head(a) != head(b)) return head(a) < head(b);
  for (size_t i = 0; i < a.parts.size(); ++i) {
    if (a.parts[i] != b.parts[i])
      return IsSimpler(type.part(a, i), a.parts[i], b.parts[i]);
  }
  return false;
}

// The least value of `type`, but with the numbers and strings of `old` where
// they fit in order: another call with the same key may do as well.
Value LeastLike(const Type& type, const Type& old_type, Value old) {
  Value value = Least(type);
  std::vector<Slot> sources = SlotsOf(old_type, old);
  for (const Slot& slot : SlotsOf(type, value)) {
    if (!slot.type->is_number() && !slot.type->is_text()) continue;
    const auto source =
        std::find_if(sources.begin(), sources.end(), [&](const Slot& it) {
          return it.type->shape.kind == slot.type->shape.kind;
        });
    if (source == sources.end()) continue;
    if (slot.type->is_text()) {
      slot.value->bytes = slot.type->Fit(source->value->bytes);
    } else {
      slot.value->number = slot.type->Allowed(source->value->number);
    }
    sources.erase(source);
  }
  return value;
}

class Shrinker {
 public:
  explicit Shrinker(Trial& trial) : trial_(trial) {}

  // Each sort of step runs only once the cheaper ones gain nothing. But linked
  // numbers may creep down in turns, a step in each round.
  void Run() {
    constexpr size_t kRoundsAlone = 2;
    for (size_t gains = SIZE_MAX, round = 0; gains != trial_.gains(); ++round) {
      gains = trial_.gains();
      Prune(trial_.type(), trial_.root());
      Simplify(trial_.type(), trial_.root(), /*is_thorough=*/false);
      if (gains == trial_.gains() || round >= kRoundsAlone)
        ShrinkLinked(trial_);
      if (gains == trial_.gains())
        Simplify(trial_.type(), trial_.root(), /*is_thorough=*/true);
    }
  }

 private:
  // Removes parts, before time goes into making them simpler.
  void Prune(const Type& type, Value& value) {
    if (value.parts.empty() || trial_.is_over()) return;
    while (Hoist(type, value)) {
    }
    if (type.is_list()) {
      ForEachBlock(trial_, value.parts.size(), type.min_size(),
                   [&](size_t begin, size_t end) {
                     std::vector<Value> fewer = value.parts;
                     fewer.erase(fewer.begin() + begin, fewer.begin() + end);
                     return trial_.Try(value.parts, std::move(fewer));
                   });
    }
    for (size_t i = 0; i < value.parts.size(); ++i)
      Prune(type.part(value, i), value.parts[i]);
  }

  // Puts a part of a tree in the place of the whole.
  bool Hoist(const Type& type, Value& value) {
    for (const Slot& slot : SlotsOf(type, value)) {
      // Undoing an edit leaves all parts where they were.
      if (slot.type == &type && slot.value != &value &&
          trial_.Try(value, *slot.value))
        return true;
    }
    return false;
  }

  void Simplify(const Type& type, Value& value, bool is_thorough) {
    if (trial_.is_over()) return;
    const Slot slot = {&type, &value};
    if (type.is_number()) return ShrinkNumbers(trial_, {slot}, is_thorough);
    if (type.is_text()) return ShrinkTexts(trial_, {slot}, is_thorough);
    for (size_t index = 0; type.is_choice() && index < value.number; ++index) {
      const Type& earlier = *type.parts[index];
      if (!trial_.Try(value, {index, {}, {Least(earlier)}})) {
        trial_.Try(value,
                   {index,
                    {},
                    {LeastLike(earlier, type.part(value, 0), value.parts[0])}});
      }
    }
    if (type.is_list() && value.parts.size() > kMaxElementsToSort) {
      const Value least = Least(*type.parts[0]);
      ForEachHalf(trial_, 0, value.parts.size(), [&](size_t begin, size_t end) {
        std::vector<Value> plainer = value.parts;
        std::fill(plainer.begin() + begin, plainer.begin() + end, least);
        return plainer == value.parts ||
               trial_.Try(value.parts, std::move(plainer));
      });
    }
    for (size_t i = 0; i < value.parts.size(); ++i)
      Simplify(type.part(value, i), value.parts[i], is_thorough);
    if (type.is_list() && is_thorough) Sort(*type.parts[0], value.parts);
  }

  void Sort(const Type& type, std::vector<Value>& items) {
    if (items.size() > kMaxElementsToSort) return;
    for (size_t i = 1; i < items.size(); ++i) {
      for (size_t at = i; at > 0 && IsSimpler(type, items[at], items[at - 1]);
           --at) {
        std::swap(items[at], items[at - 1]);
        if (trial_.Holds()) continue;
        std::swap(items[at], items[at - 1]);
        break;
      }
    }
  }

  Trial& trial_;
};

}  // namespace

Value Shrink(const Type& type, Value value, Judge judge) {
  Trial trial(type, value, judge);
  Shrinker(trial).Run();
  return value;
}

}  // namespace cerebro::gtest
