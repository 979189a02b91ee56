// Brings numbers nearer to zero.

#include <algorithm>
#include <cmath>

#include "engine/gtest/shrink/trial.h"

namespace cerebro::gtest {
namespace {

// The bug may hang on a remainder or on some bits, which bisection misses.
constexpr uint64_t kTriedInTurn = 8;
constexpr uint64_t kTriedInTurnWhenThorough = 256;
constexpr uint64_t kLongerStrides[] = {360,  512,   1000,  1024,  3600,
                                       4096, 10000, 65536, 86400, 1000000};

// Works on the distance of the first number from the allowed one that is
// nearest to zero.
class IntegerShrinker {
 public:
  IntegerShrinker(Trial& trial, absl::Span<const Slot> slots)
      : trial_(trial), slots_(slots), type_(*slots[0].type) {}

  void Run(bool is_thorough) {
    if (IsNegative() && type_.AsSigned(-number()) > 0)
      trial_.TryNumbers(slots_,
                        [](const Slot& it) { return -it.value->number; });
    goes_up_ = IsNegative();
    goal_ = !type_.shape.is_bounded || type_.Allowed(0) == 0 ? 0
            : goes_up_                                       ? type_.shape.high
                                                             : type_.shape.low;
    const uint64_t in_turn =
        is_thorough ? kTriedInTurnWhenThorough : kTriedInTurn;
    for (uint64_t small = 0; small < std::min(distance(), in_turn); ++small) {
      if (Try(small)) return;
    }
    TryAroundPowers(is_thorough ? kTriedInTurn * 2 : 1);
    Bisect(1);
    if (!is_thorough) return;
    for (int bit = 63; bit >= 0; --bit) Try(distance() & ~(uint64_t{1} << bit));
    for (uint64_t stride = 2; stride <= in_turn; ++stride) TryStride(stride);
    for (const uint64_t stride : kLongerStrides) TryStride(stride);
  }

 private:
  uint64_t number() const { return slots_[0].value->number; }
  bool IsNegative() const {
    return type_.shape.is_signed && type_.AsSigned(number()) < 0;
  }
  uint64_t distance() const {
    return (goes_up_ ? goal_ - number() : number() - goal_) & type_.mask();
  }

  bool Try(uint64_t nearer) {
    if (nearer >= distance()) return false;
    const uint64_t step = distance() - nearer;
    return trial_.TryNumbers(slots_, [&](const Slot& slot) {
      return slot.value->number + (goes_up_ ? step : -step);
    });
  }

  // Types and their arithmetic have their limits there.
  void TryAroundPowers(uint64_t above) {
    for (uint64_t power = kTriedInTurn; power != 0 && power <= distance();
         power *= 2) {
      for (uint64_t near = power - 1; near <= power + above; ++near) {
        if (Try(near)) return;
      }
    }
  }

  void TryStride(uint64_t stride) {
    if (distance() >= stride && Try(distance() - stride)) Bisect(stride);
  }

  // Among the distances with the same remainder.
  void Bisect(uint64_t stride) {
    const uint64_t remainder = distance() % stride;
    if (Try(remainder)) return;
    for (uint64_t passes = 0, fails = distance() / stride;
         fails - passes > 1;) {
      const uint64_t middle = passes + (fails - passes) / 2;
      (Try(remainder + middle * stride) ? fails : passes) = middle;
    }
  }

  Trial& trial_;
  const absl::Span<const Slot> slots_;
  const Type& type_;
  bool goes_up_ = false;
  uint64_t goal_ = 0;
};

bool TryBits(Trial& trial, absl::Span<const Slot> slots, uint64_t bits) {
  return trial.TryNumbers(slots, [bits](const Slot&) { return bits; });
}

void ShrinkChoice(Trial& trial, absl::Span<const Slot> slots) {
  const Type& type = *slots[0].type;
  const uint64_t& number = slots[0].value->number;
  if (type.is_flags && (number == 0 || TryBits(trial, slots, 0))) return;
  for (const Type::Choice& choice : type.choices) {
    if (choice.bits == number || TryBits(trial, slots, choice.bits)) return;
  }
  for (const Type::Choice& flag : type.choices)
    TryBits(trial, slots, type.Allowed(number & ~flag.bits));
}

// How many digits it takes to write, and then its size.
std::pair<int, double> Intricacy(const Type& type, double value) {
  int digits = 0;
  for (double scale = 1; digits < 4; scale *= 10, ++digits) {
    if (type.FromDouble(std::round(value * scale) / scale) ==
        type.FromDouble(value))
      break;
  }
  return {digits, std::fabs(value)};
}

void ShrinkFloat(Trial& trial, absl::Span<const Slot> slots) {
  const Type& type = *slots[0].type;
  const uint64_t& number = slots[0].value->number;
  const auto try_value = [&](double value) {
    const uint64_t bits = type.FromDouble(value);
    return bits == number || TryBits(trial, slots, bits);
  };
  if (try_value(0) || try_value(1) || try_value(-1)) return;
  if (std::isnan(type.AsDouble(number))) try_value(NAN);
  if (!std::isfinite(type.AsDouble(number))) return;
  if (type.AsDouble(number) < 0) try_value(-type.AsDouble(number));

  // A round number close by reads better than the very edge of the bug. Sizes
  // are in the order of their bits.
  const double start = type.AsDouble(number);
  const auto try_size = [&](double size) {
    return Intricacy(type, size) < Intricacy(type, type.AsDouble(number)) &&
           try_value(std::copysign(size, start));
  };
  for (const double scale : {1, 10, 100, 1000}) {
    const auto round_up = [&](uint64_t bits) {
      const double size = type.AsDouble(bits);
      return size < 0x1p40 ? std::ceil(size * scale) / scale : size;
    };
    uint64_t fails = type.FromDouble(std::fabs(type.AsDouble(number)));
    try_size(round_up(fails));
    try_size(std::floor(type.AsDouble(fails) * scale) / scale);
    for (uint64_t passes = type.FromDouble(1 / scale) - 1;
         fails > passes + 1;) {
      const uint64_t middle = passes + (fails - passes) / 2;
      const double size = round_up(middle);
      (size >= std::fabs(type.AsDouble(number)) || try_size(size) ? fails
                                                                  : passes) =
          middle;
    }
    if (Intricacy(type, type.AsDouble(number)).first <= std::log10(scale))
      return;
  }
}

}  // namespace

void ShrinkNumbers(Trial& trial, absl::Span<const Slot> slots,
                   bool is_thorough) {
  const Type& type = *slots[0].type;
  if (!type.choices.empty()) return ShrinkChoice(trial, slots);
  if (type.is_float()) return ShrinkFloat(trial, slots);
  IntegerShrinker(trial, slots).Run(is_thorough);
}

}  // namespace cerebro::gtest
