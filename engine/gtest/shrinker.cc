#include "engine/gtest/shrinker.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace cerebro::gtest {
namespace {

// Longer strings are made plain as a whole or not at all.
constexpr size_t kMaxBytesOneByOne = 256;

// Edits the value in place, and undoes each edit that loses the bug. Every
// edit moves down an order with no cycles, so the search ends.
class Shrinker {
 public:
  Shrinker(Value& root, absl::FunctionRef<Verdict(const Value&)> judge)
      : root_(root), judge_(judge) {}

  void Run(const Type& type) {
    do {
      has_changed_ = false;
      Visit(type, root_);
    } while (has_changed_ && !has_given_up_);
  }

 private:
  template <typename T>
  bool Try(T& place, T candidate) {
    if (has_given_up_ || place == candidate) return false;
    std::swap(place, candidate);
    const Verdict verdict = judge_(root_);
    has_given_up_ = verdict == Verdict::kGiveUp;
    if (verdict == Verdict::kSameBug) return has_changed_ = true;
    std::swap(place, candidate);
    return false;
  }

  bool TryNumber(const Type& type, uint64_t& number, uint64_t bits) {
    bits &= type.mask();
    return type.Allowed(bits) == bits && Try(number, bits);
  }

  void Visit(const Type& type, Value& value) {
    if (!type.choices.empty()) return ShrinkChoice(type, value.number);
    if (type.shape.kind == Shape::kFloat)
      return ShrinkFloat(type, value.number);
    if (type.is_number()) return ShrinkInteger(type, value.number);
    if (type.is_bytes()) {
      Cut(value.bytes, type.min_size());
      return MakePlain(value.bytes,
                       type.shape.kind == Shape::kString ? 'a' : '\0');
    }
    if (type.is_list()) Cut(value.parts, type.min_size());
    for (size_t i = 0; i < value.parts.size(); ++i) {
      Visit(type.part(i), value.parts[i]);
    }
  }

  // Deletes blocks of the whole size, then of half, and so on.
  template <typename Container>
  void Cut(Container& items, size_t min_size) {
    for (size_t length = items.size() - min_size; length > 0; length /= 2) {
      for (size_t end = items.size(); end > 0 && !has_given_up_;) {
        const size_t begin = end - std::min(end, length);
        if (items.size() - (end - begin) >= min_size) {
          Container shorter = items;
          shorter.erase(shorter.begin() + begin, shorter.begin() + end);
          Try(items, std::move(shorter));
        }
        end = begin;
      }
    }
  }

  void MakePlain(std::string& bytes, char plain) {
    if (Try(bytes, std::string(bytes.size(), plain))) return;
    if (bytes.size() > kMaxBytesOneByOne) return;
    for (char& byte : bytes) {
      if (byte != plain && !Try(byte, plain) && byte > '0' && byte <= '9') {
        Try(byte, '0');
      }
    }
  }

  void ShrinkChoice(const Type& type, uint64_t& number) {
    for (const Type::Choice& choice : type.choices) {
      if (choice.bits == number || Try(number, choice.bits)) return;
    }
  }

  // Bisects between the number and the allowed one that is nearest to zero.
  void ShrinkInteger(const Type& type, uint64_t& number) {
    const Shape& shape = type.shape;
    const auto is_negative = [&] {
      return shape.is_signed && type.AsSigned(number) < 0;
    };
    if (is_negative() && type.AsSigned(-number) > 0) {
      TryNumber(type, number, -number);
    }
    const bool goes_up = is_negative();
    const uint64_t goal = type.Allowed(0) == 0 ? 0
                          : goes_up            ? shape.high
                                               : shape.low;
    if (number == goal || TryNumber(type, number, goal)) return;
    const auto try_distance = [&](uint64_t distance) {
      return TryNumber(type, number,
                       goes_up ? goal - distance : goal + distance);
    };
    uint64_t fails = (goes_up ? goal - number : number - goal) & type.mask();
    // The bug may hang on a remainder or a low bit, which bisection can miss.
    constexpr uint64_t kTriedInTurn = 8;
    for (uint64_t small = 1; small < std::min(fails, kTriedInTurn); ++small) {
      if (try_distance(small)) return;
    }
    for (uint64_t passes = 0; fails - passes > 1;) {
      const uint64_t middle = passes + (fails - passes) / 2;
      (try_distance(middle) ? fails : passes) = middle;
    }
  }

  void ShrinkFloat(const Type& type, uint64_t& number) {
    const auto try_value = [&](double value) {
      const uint64_t bits = type.FromDouble(value);
      return bits == number || TryNumber(type, number, bits);
    };
    if (try_value(0) || try_value(1) || try_value(-1)) return;
    double value = type.AsDouble(number);
    if (std::isnan(value)) try_value(NAN);
    if (!std::isfinite(value)) return;
    if (value < 0 && try_value(-value)) value = -value;
    // Positive numbers are in the order of their bits.
    uint64_t fails = type.FromDouble(std::fabs(value));
    const uint64_t sign = number ^ fails;
    const uint64_t start = number;
    const bool had_changed = has_changed_;
    for (uint64_t passes = type.FromDouble(1); fails > passes + 1;) {
      const uint64_t middle = passes + (fails - passes) / 2;
      (TryNumber(type, number, middle | sign) ? fails : passes) = middle;
    }
    // A round number close by reads better than the very edge.
    value = type.AsDouble(number);
    for (double scale : {1, 10, 100, 1000}) {
      const double up = std::ceil(std::fabs(value) * scale) / scale;
      if (try_value(std::copysign(up, value))) break;
    }
    // Rounding goes against the order, so only a net gain counts as a change.
    has_changed_ = had_changed || (number ^ sign) < (start ^ sign);
  }

  Value& root_;
  const absl::FunctionRef<Verdict(const Value&)> judge_;
  bool has_changed_ = false;
  bool has_given_up_ = false;
};

}  // namespace

Value Shrink(const Type& type, Value value,
             absl::FunctionRef<Verdict(const Value&)> judge) {
  Shrinker(value, judge).Run(type);
  return value;
}

}  // namespace cerebro::gtest
