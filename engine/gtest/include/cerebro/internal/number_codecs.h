#ifndef CEREBRO_INTERNAL_NUMBER_CODECS_H_
#define CEREBRO_INTERNAL_NUMBER_CODECS_H_

// Numbers and enumerations.

#include "cerebro/arguments.h"
#include "cerebro/internal/shape.h"

namespace cerebro::internal {

template <typename T>
using Bits = std::conditional_t<
    sizeof(T) == 1, uint8_t,
    std::conditional_t<sizeof(T) == 2, uint16_t,
                       std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>>;

template <typename T>
constexpr uint64_t BitsOf(T value) {
  return __builtin_bit_cast(Bits<T>, value);
}

template <auto... kValues>
constexpr const char* SignatureOfValues() {
  return __PRETTY_FUNCTION__;
}

template <typename T>
struct NumberCodec {
  static constexpr Shape Describe() {
    Shape shape =
        internal::Describe<T>(std::is_same_v<T, bool>       ? Shape::kBool
                              : std::is_floating_point_v<T> ? Shape::kFloat
                                                            : Shape::kInteger,
                              std::is_same_v<T, char> ? Shape::kCharacter
                              : std::is_enum_v<T>     ? Shape::kEnum
                                                      : Shape::kPlain);
    shape.width = sizeof(T);
    if constexpr (std::is_enum_v<T>) {
      shape.is_signed = std::is_signed_v<std::underlying_type_t<T>>;
    } else {
      shape.is_signed = std::is_signed_v<T>;
    }
    return shape;
  }
  CEREBRO_INTERNAL_UNTRACED static T Read(const Node& node) {
    return __builtin_bit_cast(T, static_cast<Bits<T>>(node.number));
  }
  static void Write(T value, Draft* parent) { Add(parent, BitsOf(value)); }
};

template <typename T>
struct Known<
    T, std::enable_if_t<std::is_arithmetic_v<T> && sizeof(T) <= sizeof(double)>>
    : NumberCodec<T> {};

// It takes the values of a double.
// NOLINTBEGIN(google-runtime-float)
template <>
struct Known<long double> : NumberCodec<double> {
  static void Write(long double value, Draft* parent) {
    NumberCodec::Write(static_cast<double>(value), parent);
  }
};
// NOLINTEND(google-runtime-float)

template <typename T, auto kLow, auto kHigh>
struct Known<InRange<T, kLow, kHigh>> : NumberCodec<T> {
  static constexpr Shape Describe() {
    return Bound(NumberCodec<T>::Describe(), BitsOf(static_cast<T>(kLow)),
                 BitsOf(static_cast<T>(kHigh)));
  }
};

template <auto kFirst, decltype(kFirst)... kOthers>
struct Known<OneOf<kFirst, kOthers...>> : NumberCodec<decltype(kFirst)> {
  static constexpr uint64_t kChoices[] = {BitsOf(kFirst), BitsOf(kOthers)...};

  static constexpr Shape Describe() {
    Shape shape = NumberCodec<decltype(kFirst)>::Describe();
    shape.choices = kChoices;
    shape.choice_count = 1 + sizeof...(kOthers);
    if (shape.style == Shape::kEnum) {
      shape.choice_signature = SignatureOfValues<kFirst, kOthers...>();
    }
    return shape;
  }
};

// Enumerators are looked for among -128 to 1023 and the powers of two. The
// library finds the others in the debug information.
inline constexpr size_t kSmallGuesses = 128 + 1024;

template <typename T>
inline constexpr size_t kGuessCount = sizeof(T) == 1
                                          ? 256
                                          : kSmallGuesses + 8 * sizeof(T);

template <typename T>
constexpr Bits<T> Guess(size_t index) {
  if (std::is_same_v<std::underlying_type_t<T>, bool>) return index % 2;
  return static_cast<Bits<T>>(index < kSmallGuesses
                                  ? uint64_t{index} - 128
                                  : uint64_t{1} << (index - kSmallGuesses));
}

// An enumeration with no fixed type has only the values that its bits need.
// Up to version 19 Clang can be told to allow others; later it must be asked.
#if defined(__clang__)
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wunknown-warning-option"
#pragma clang diagnostic ignored "-Wenum-constexpr-conversion"
#endif

#if defined(__clang__) && __clang_major__ >= 16
template <typename T, size_t kIndex, typename = void>
inline constexpr Bits<T> kGuess = 0;
template <typename T, size_t kIndex>
inline constexpr Bits<T>
    kGuess<T, kIndex,
           std::void_t<std::integral_constant<
               T, static_cast<T>(static_cast<std::underlying_type_t<T>>(
                      Guess<T>(kIndex)))>>> = Guess<T>(kIndex);
#else
template <typename T, size_t kIndex>
inline constexpr Bits<T> kGuess = Guess<T>(kIndex);
#endif

template <size_t kCount>
struct Guesses {
  uint64_t bits[kCount];
  const char* signature;
};

// Only run by the compiler, so that no symbol and no debug information has a
// name with all these arguments in it.
template <typename T, size_t... kIndex>
constexpr Guesses<sizeof...(kIndex)> MakeGuesses(
    std::index_sequence<kIndex...> /*unused*/) {
  return {{kGuess<T, kIndex>...},
          SignatureOfValues<__builtin_bit_cast(T, kGuess<T, kIndex>)...>()};
}

#if defined(__clang__)
#pragma clang diagnostic pop
#endif

template <typename T>
inline constexpr Guesses<kGuessCount<T>> kGuesses =
    MakeGuesses<T>(std::make_index_sequence<kGuessCount<T>>());

// An operator| of its own says that the enumerators are flags.
template <typename T>
using UnionOf = std::enable_if_t<std::is_same_v<
    decltype(operator|(std::declval<T>(), std::declval<T>())), T>>;

template <typename T>
struct Known<T, std::enable_if_t<std::is_enum_v<T>>> : NumberCodec<T> {
  static constexpr bool kIsUsers = true;

  static Shape Describe() {
    Shape shape = NumberCodec<T>::Describe();
    shape.choices = kGuesses<T>.bits;
    shape.choice_count = kGuessCount<T>;
    shape.choice_signature = kGuesses<T>.signature;
    shape.choices_are_guesses = true;
    shape.choices_combine = kHas<UnionOf, T>;
    return Mark<T>(shape);
  }
};

}  // namespace cerebro::internal

#endif  // CEREBRO_INTERNAL_NUMBER_CODECS_H_
