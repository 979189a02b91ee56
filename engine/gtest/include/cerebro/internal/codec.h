#ifndef CEREBRO_INTERNAL_CODEC_H_
#define CEREBRO_INTERNAL_CODEC_H_

// Describes each parameter type as a Shape, and converts it from and to tokens.
// The bytes of an input are the library's business.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>
#if __cplusplus >= 202002L
#include <span>
#endif

#include "cerebro/arguments.h"
#include "cerebro/internal/abi.h"

// Keeps a function's branches and compares from counting as the test's.
#if defined(__clang__)
#define CEREBRO_INTERNAL_UNTRACED __attribute__((no_sanitize("coverage")))
#elif __has_attribute(no_sanitize_coverage)
#define CEREBRO_INTERNAL_UNTRACED __attribute__((no_sanitize_coverage))
#else
#define CEREBRO_INTERNAL_UNTRACED
#endif

namespace cerebro::internal {

// The compiler spells out the template arguments, and the library reads them.
template <typename T>
constexpr const char* SignatureOfType() {
  return __PRETTY_FUNCTION__;
}
template <auto... kValues>
constexpr const char* SignatureOfValues() {
  return __PRETTY_FUNCTION__;
}

template <typename>
inline constexpr bool kNever = false;

// A specialisation has Describe(), Read() and Write().
template <typename T, typename = void>
struct Codec {
  static_assert(kNever<T>,
                "a fuzz test cannot take this type; specialise "
                "cerebro::Fuzzable for it, as <cerebro/arguments.h> shows");
};

template <typename T>
const Shape& ShapeOf() {
  static constexpr Shape kShape = Codec<T>::Describe();
  return kShape;
}

template <typename... Parts>
inline constexpr Shape::Getter kShapesOf[] = {ShapeOf<Parts>..., nullptr};

template <typename T, typename... Parts>
constexpr Shape Describe(Shape::Kind kind) {
  Shape shape;
  shape.kind = kind;
  shape.type_signature = SignatureOfType<T>();
  shape.parts = kShapesOf<Parts...>;
  shape.part_count = sizeof...(Parts);
  return shape;
}

constexpr Shape Bound(Shape shape, uint64_t low, uint64_t high) {
  shape.is_bounded = true;
  shape.low = low;
  shape.high = high;
  return shape;
}

template <typename T, typename = void>
inline constexpr bool kIsCustom = false;
template <typename T>
inline constexpr bool kIsCustom<T, std::void_t<decltype(&Fuzzable<T>::Make)>> =
    true;

// Numbers.

template <typename T>
using Bits = std::conditional_t<
    sizeof(T) == 1, uint8_t,
    std::conditional_t<sizeof(T) == 2, uint16_t,
                       std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>>;

template <typename T>
constexpr uint64_t BitsOf(T value) {
  return __builtin_bit_cast(Bits<T>, value);
}

template <typename T>
struct NumberCodec {
  static_assert(sizeof(T) <= sizeof(uint64_t),
                "a fuzz test takes numbers of up to 64 bits");

  static constexpr Shape Describe() {
    Shape shape =
        internal::Describe<T>(std::is_same_v<T, bool>       ? Shape::kBool
                              : std::is_same_v<T, char>     ? Shape::kCharacter
                              : std::is_floating_point_v<T> ? Shape::kFloat
                                                            : Shape::kInteger);
    shape.width = sizeof(T);
    shape.is_enum = std::is_enum_v<T>;
    if constexpr (std::is_enum_v<T>) {
      shape.is_signed = std::is_signed_v<std::underlying_type_t<T>>;
    } else {
      shape.is_signed = std::is_signed_v<T>;
    }
    return shape;
  }
  CEREBRO_INTERNAL_UNTRACED static T Read(const Token*& in) {
    return __builtin_bit_cast(T, static_cast<Bits<T>>(in++->number));
  }
  static void Write(T value, TokenSink out) {
    out.add(out.context, {BitsOf(value), nullptr});
  }
};

template <typename T>
struct Codec<T, std::enable_if_t<std::is_arithmetic_v<T>>> : NumberCodec<T> {};

template <typename T, auto kLow, auto kHigh>
struct Codec<InRange<T, kLow, kHigh>> : NumberCodec<T> {
  static constexpr Shape Describe() {
    return Bound(NumberCodec<T>::Describe(), BitsOf(static_cast<T>(kLow)),
                 BitsOf(static_cast<T>(kHigh)));
  }
};

template <auto kFirst, decltype(kFirst)... kOthers>
struct Codec<OneOf<kFirst, kOthers...>> : NumberCodec<decltype(kFirst)> {
  static constexpr uint64_t kChoices[] = {BitsOf(kFirst), BitsOf(kOthers)...};

  static constexpr Shape Describe() {
    Shape shape = NumberCodec<decltype(kFirst)>::Describe();
    shape.choices = kChoices;
    shape.choice_count = 1 + sizeof...(kOthers);
    if (shape.is_enum) {
      shape.choice_signature = SignatureOfValues<kFirst, kOthers...>();
    }
    return shape;
  }
};

// Enumerators are looked for among -128 to 1023 and the powers of two.
inline constexpr size_t kSmallGuesses = 128 + 1024;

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

template <typename T, typename Indices>
struct Guesses;
template <typename T, size_t... kIndex>
struct Guesses<T, std::index_sequence<kIndex...>> {
  static constexpr uint64_t kBits[] = {kGuess<T, kIndex>...};
  static constexpr const char* kSignature =
      SignatureOfValues<__builtin_bit_cast(T, kGuess<T, kIndex>)...>();
};

#if defined(__clang__)
#pragma clang diagnostic pop
#endif

template <typename T>
struct Codec<T, std::enable_if_t<std::is_enum_v<T> && !kIsCustom<T>>>
    : NumberCodec<T> {
  static constexpr Shape Describe() {
    constexpr size_t kCount =
        sizeof(T) == 1 ? 256 : kSmallGuesses + 8 * sizeof(T);
    using Table = Guesses<T, std::make_index_sequence<kCount>>;
    Shape shape = NumberCodec<T>::Describe();
    shape.choices = Table::kBits;
    shape.choice_count = kCount;
    shape.choice_signature = Table::kSignature;
    shape.choices_are_guesses = true;
    return shape;
  }
};

// Strings and bytes.

template <typename T, typename Byte, Shape::Kind kKind>
struct BytesCodec {
  static constexpr Shape Describe() {
    if constexpr (kKind == Shape::kByteVector) {
      return internal::Describe<T, Byte>(kKind);
    } else {
      return internal::Describe<T>(kKind);
    }
  }
  CEREBRO_INTERNAL_UNTRACED static T Read(const Token*& in) {
    const auto* bytes = reinterpret_cast<const Byte*>(in->bytes);
    const auto size = static_cast<size_t>(in++->number);
    if constexpr (kKind == Shape::kByteVector) {
      return T(bytes, bytes + size);
    } else {
      return T(bytes, size);
    }
  }
  static void Write(const T& value, TokenSink out) {
    out.add(out.context,
            {value.size(), reinterpret_cast<const char*>(value.data())});
  }
};

template <>
struct Codec<std::string> : BytesCodec<std::string, char, Shape::kString> {};
template <>
struct Codec<std::string_view>
    : BytesCodec<std::string_view, char, Shape::kString> {};
template <>
struct Codec<Bytes> : BytesCodec<Bytes, uint8_t, Shape::kByteView> {};
#if __cplusplus >= 202002L
template <>
struct Codec<std::span<const uint8_t>>
    : BytesCodec<std::span<const uint8_t>, uint8_t, Shape::kByteView> {};
#endif

// Containers.

template <typename T>
struct ListCodec {
  static constexpr Shape Describe() {
    return internal::Describe<std::vector<T>, T>(Shape::kVector);
  }
  CEREBRO_INTERNAL_UNTRACED static std::vector<T> Read(const Token*& in) {
    const auto size = static_cast<size_t>(in++->number);
    std::vector<T> values;
    values.reserve(size);
    for (size_t i = 0; i < size; ++i) values.push_back(Codec<T>::Read(in));
    return values;
  }
  static void Write(const std::vector<T>& values, TokenSink out) {
    out.add(out.context, {values.size(), nullptr});
    for (const auto& value : values) Codec<T>::Write(value, out);
  }
};

template <typename T>
struct Codec<std::vector<T>>
    : std::conditional_t<
          std::is_same_v<T, char> || std::is_same_v<T, int8_t> ||
              std::is_same_v<T, uint8_t> || std::is_same_v<T, std::byte>,
          BytesCodec<std::vector<T>, T, Shape::kByteVector>, ListCodec<T>> {};

template <typename Container, size_t kMin, size_t kMax>
struct Codec<Sized<Container, kMin, kMax>> : Codec<Container> {
  static constexpr Shape Describe() {
    constexpr Shape kShape = Codec<Container>::Describe();
    static_assert(
        kShape.kind >= Shape::kString && kShape.kind <= Shape::kVector,
        "Sized takes a string, bytes or a vector");
    return Bound(kShape, kMin, kMax);
  }
};

template <typename T>
struct Codec<std::optional<T>> {
  static constexpr Shape Describe() {
    return internal::Describe<std::optional<T>, T>(Shape::kOptional);
  }
  CEREBRO_INTERNAL_UNTRACED static std::optional<T> Read(const Token*& in) {
    if (in++->number == 0) return std::nullopt;
    return std::optional<T>(std::in_place, Codec<T>::Read(in));
  }
  static void Write(const std::optional<T>& value, TokenSink out) {
    out.add(out.context, {value.has_value(), nullptr});
    if (value.has_value()) Codec<T>::Write(*value, out);
  }
};

template <typename T, typename... Parts>
struct TupleCodec {
  static constexpr Shape Describe() {
    return internal::Describe<T, Parts...>(Shape::kTuple);
  }
  // Braces evaluate from left to right.
  CEREBRO_INTERNAL_UNTRACED static T Read([[maybe_unused]] const Token*& in) {
    return T{ReadPart<Parts>(in)...};
  }
  static void Write(const T& value, TokenSink out) {
    std::apply(
        [&](const Parts&... parts) { (Codec<Parts>::Write(parts, out), ...); },
        value);
  }

 private:
  template <typename Part>
  CEREBRO_INTERNAL_UNTRACED static Part ReadPart(const Token*& in) {
    return Codec<Part>::Read(in);
  }
};

template <typename... Parts>
struct Codec<std::tuple<Parts...>>
    : TupleCodec<std::tuple<Parts...>, Parts...> {};
template <typename First, typename Second>
struct Codec<std::pair<First, Second>>
    : TupleCodec<std::pair<First, Second>, First, Second> {};

// Calling a function with decoded arguments.

template <typename Function>
struct Parameters;
template <typename Result, typename... Declared>
struct Parameters<Result(Declared...)> {
  using Values = std::tuple<std::decay_t<Declared>...>;

  template <typename Function>
  CEREBRO_INTERNAL_UNTRACED static Result Call(Function function,
                                               const Token*& in) {
    Values values = Codec<Values>::Read(in);
    return Pass(function, values, std::index_sequence_for<Declared...>());
  }

 private:
  template <typename Function, size_t... kIndex>
  CEREBRO_INTERNAL_UNTRACED static Result Pass(Function function,
                                               [[maybe_unused]] Values& values,
                                               std::index_sequence<kIndex...>) {
    return function(static_cast<Declared&&>(std::get<kIndex>(values))...);
  }
};
template <typename Result, typename... Declared>
struct Parameters<Result(Declared...) noexcept>
    : Parameters<Result(Declared...)> {};

template <typename T, typename = void>
inline constexpr bool kCanSplit = false;
template <typename T>
inline constexpr bool kCanSplit<T, std::void_t<decltype(&Fuzzable<T>::Split)>> =
    true;

template <typename T>
struct Codec<T, std::enable_if_t<kIsCustom<T>>> {
  using Maker = Parameters<decltype(Fuzzable<T>::Make)>;
  using Values = typename Maker::Values;

  static constexpr Shape Describe() {
    Shape shape = Codec<Values>::Describe();
    shape.kind = Shape::kCustom;
    shape.type_signature = SignatureOfType<T>();
    return shape;
  }
  CEREBRO_INTERNAL_UNTRACED static T Read(const Token*& in) {
    return Maker::Call(Fuzzable<T>::Make, in);
  }
  static void Write(const T& value, TokenSink out) {
    static_assert(kCanSplit<T>,
                  "an example of this type needs cerebro::Fuzzable<T>::Split");
    Codec<Values>::Write(Fuzzable<T>::Split(value), out);
  }
};

}  // namespace cerebro::internal

#endif  // CEREBRO_INTERNAL_CODEC_H_
