#include "engine/gtest/search/editor.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "engine/gtest/values/encoding.h"
#include "engine/gtest/values/generator.h"

namespace cerebro::gtest {
namespace {

// Of a part that is made anew.
constexpr size_t kNewElements = 4;
constexpr size_t kLongestRun = 16;

class Editor {
 public:
  Editor(const Type& arguments, Value& value, Value& donor,
         EditSources& sources, Random& random)
      : arguments_(arguments),
        slots_(SlotsOf(arguments, value)),
        donor_(donor),
        sources_(sources),
        random_(random) {}

  void Run() {
    // A long list has many slots inside it, and must still get its turn.
    const Slot* slot = random_.OneIn(3) ? Find(&Type::is_list) : nullptr;
    if (slot == nullptr) slot = &slots_[random_.Between(1, slots_.size() - 1)];
    const Type& type = *slot->type;
    Value& value = *slot->value;
    if (type.is_number()) {
      value.number = type.Allowed(type.is_float() ? NewFloat(type, value)
                                                  : NewInteger(type, value));
    } else if (type.is_text()) {
      EditText(type, value);
    } else if (type.is_list() && type.min_size() < type.max_size() &&
               !random_.OneIn(8)) {
      EditList(type, value);
    } else {
      Replace(type, value);
    }
  }

 private:
  // A random one of the slots that pass `test`, or null.
  template <typename Test>
  const Slot* FindIn(const std::vector<Slot>& slots, Test test) {
    const Slot* found = nullptr;
    size_t count = 0;
    for (const Slot& slot : slots) {
      if (std::invoke(test, *slot.type) && random_.OneIn(++count))
        found = &slot;
    }
    return found;
  }
  template <typename Test>
  const Slot* Find(Test test) {
    return FindIn(slots_, test);
  }

  // A value of this very type, from this input or another; or null.
  const Value* Borrow(const Type& type) {
    const auto is_same = [&type](const Type& it) { return &it == &type; };
    if (sources_.donors == nullptr || sources_.donors->empty() ||
        random_.OneIn(2)) {
      const Slot* slot = Find(is_same);
      return slot != nullptr ? slot->value : nullptr;
    }
    DecodeInto(arguments_, random_.Pick(*sources_.donors), donor_);
    const std::vector<Slot> slots = SlotsOf(arguments_, donor_);
    const Slot* slot = FindIn(slots, is_same);
    return slot != nullptr ? slot->value : nullptr;
  }

  Value New(const Type& type) { return Generate(type, random_, kNewElements); }

  uint64_t Nudge() { return random_.Below(3) - 1; }

  uint64_t NewInteger(const Type& type, const Value& value) {
    if (type.is_flags && random_.OneIn(2))
      return value.number ^ random_.Pick(type.choices).bits;
    switch (random_.Below(type.choices.empty() ? 6 : 1)) {
      case 1:
        return value.number + random_.Below(9) - 4;
      case 2:
      case 3: {
        const Slot& other = *Find([&type](const Type& it) {
          return it.shape.kind == type.shape.kind;
        });
        return other.type->Widened(other.value->number) +
               (random_.OneIn(2) ? Nudge() : 0);
      }
      case 4:
        if (const Slot* sized = Find(
                [](const Type& it) { return it.is_list() || it.is_text(); })) {
          return sized->value->bytes.size() + sized->value->parts.size() +
                 Nudge();
        }
        [[fallthrough]];
      default:
        return New(type).number;
    }
  }

  uint64_t NewFloat(const Type& type, const Value& value) {
    const std::vector<double>& constants = sources_.floats;
    if (!constants.empty() && random_.OneIn(2)) {
      const double constant = random_.Pick(constants);
      const double ways[] = {constant, constant, -constant,
                             std::midpoint(constant, random_.Pick(constants))};
      return type.FromDouble(random_.Pick(ways)) +
             (random_.OneIn(4) ? Nudge() : 0);
    }
    if (random_.OneIn(2)) return New(type).number;
    const Slot& other = *Find(&Type::is_float);
    const double own = type.AsDouble(value.number);
    const double ways[] = {other.type->AsDouble(other.value->number),
                           -own,
                           own * 2,
                           own / 2,
                           own + 1,
                           own - 1,
                           std::round(own)};
    return type.FromDouble(random_.Pick(ways));
  }

  std::string OtherText(const Type& type) {
    if (!type.words.empty() && random_.OneIn(3))
      return random_.Pick(type.words).bytes;
    const size_t way = random_.Below(4);
    if (way == 0 && !sources_.literals.empty())
      return random_.Pick(sources_.literals);
    if (way == 1) {
      if (const auto* token = sources_.dictionary.Pick(random_))
        return token->bytes;
    }
    return way == 2 ? Find(&Type::is_text)->value->bytes : New(type).bytes;
  }

  void EditText(const Type& type, Value& value) {
    const std::string other = OtherText(type);
    if (random_.OneIn(2)) {
      value.bytes = other;
    } else {
      value.bytes.insert(random_.Between(0, value.bytes.size()), other, 0,
                         random_.OneIn(2) ? other.size() : kLongestRun);
    }
  }

  void EditList(const Type& type, Value& value) {
    std::vector<Value>& items = value.parts;
    const size_t room = type.max_size() - items.size();
    const size_t at =
        random_.OneIn(3) ? items.size() : random_.Between(0, items.size());
    const size_t run = random_.OneIn(2) ? 1 : random_.Between(1, kLongestRun);
    const size_t way = random_.Below(8);
    if (!items.empty() && way == 0) {
      return std::swap(items[random_.Below(items.size())],
                       items[random_.Below(items.size())]);
    }
    if (room == 0 || (way < 3 && items.size() > type.min_size())) {
      const size_t count = std::min(run, items.size() - type.min_size());
      const auto first = items.begin() + std::min(at, items.size() - count);
      items.erase(first, first + count);
      return;
    }
    const std::vector<Value> more = NewRun(type, std::min(run, room), way);
    items.insert(items.begin() + at, more.begin(),
                 more.begin() + std::min(room, more.size()));
  }

  // Elements that are borrowed, or alike but for one number, or all new.
  std::vector<Value> NewRun(const Type& list, size_t count, size_t way) {
    const Type& type = *list.parts[0];
    std::vector<Value> run;
    if (!list.words.empty() && random_.OneIn(3))
      return random_.Pick(list.words).parts;
    if (way == 3 || way == 4) {
      const Value* other = Borrow(list);
      if (other != nullptr && !other->parts.empty()) {
        const std::vector<Value>& items = other->parts;
        const size_t from = random_.Below(items.size());
        return {items.begin() + from,
                items.begin() + std::min(from + count, items.size())};
      }
    }
    if (way == 5) {
      const Value* borrowed = Borrow(type);
      Value model = borrowed != nullptr ? *borrowed : New(type);
      const std::vector<Slot> slots = SlotsOf(type, model);
      const Slot* counter = FindIn(slots, [](const Type& it) {
        return it.shape.kind == Shape::kInteger;
      });
      for (const uint64_t step = Nudge(); run.size() < count;) {
        if (counter != nullptr) {
          uint64_t& number = counter->value->number;
          number = counter->type->Allowed(number + step);
        }
        run.push_back(model);
      }
    }
    while (run.size() < count) run.push_back(New(type));
    return run;
  }

  void Replace(const Type& type, Value& value) {
    const Value* borrowed = random_.OneIn(2) ? Borrow(type) : nullptr;
    Value other = borrowed != nullptr ? *borrowed : New(type);
    // In a tree, the old part may live on below the new one.
    std::vector<Slot> inside = SlotsOf(type, other);
    inside.erase(inside.begin());
    const Slot* below =
        FindIn(inside, [&type](const Type& it) { return &it == &type; });
    if (below != nullptr && random_.OneIn(2)) *below->value = std::move(value);
    value = std::move(other);
  }

  const Type& arguments_;
  const std::vector<Slot> slots_;
  Value& donor_;
  EditSources& sources_;
  Random& random_;
};

}  // namespace

void EditValue(const Type& arguments, Value& value, Value& donor,
               EditSources& sources, Random& random) {
  if (!value.parts.empty())
    Editor(arguments, value, donor, sources, random).Run();
}

}  // namespace cerebro::gtest
