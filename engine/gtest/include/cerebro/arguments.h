#ifndef CEREBRO_ARGUMENTS_H_
#define CEREBRO_ARGUMENTS_H_

// Parameter types that narrow what a fuzz test is given, and the way to add a
// type of one's own.

#include <cstddef>
#include <cstdint>
#include <limits>
#include <ostream>
#include <string_view>
#include <type_traits>
#include <utility>

namespace cerebro {

// Specialise this for a type that a test cannot make by itself, or to have one
// made another way:
//
//   template <>
//   struct cerebro::Fuzzable<Point> {
//     // Its parameters are fuzzed. It must accept all their values.
//     static Point Make(int x, int y) { return {x, y}; }
//     // Optional: lets the search start from a test's examples.
//     static auto Split(const Point& p) { return std::tuple(p.x, p.y); }
//   };
template <typename T>
struct Fuzzable {};

namespace internal {

// NOLINTBEGIN(google-explicit-constructor): these stand in for their values.

template <typename T>
struct Wrapped {
  constexpr Wrapped(T initial) : value(initial) {}
  constexpr operator T() const { return value; }

  T value;
};

template <typename T>
std::ostream& operator<<(std::ostream& stream, Wrapped<T> wrapped) {
  if constexpr (std::is_enum_v<T>) {
    return stream << +static_cast<std::underlying_type_t<T>>(wrapped.value);
  } else {
    return stream << +wrapped.value;
  }
}

template <typename T, typename Bound>
constexpr bool CanHold(Bound bound) {
  if constexpr (std::is_integral_v<T>) {
    const auto held = static_cast<T>(bound);
    return static_cast<Bound>(held) == bound && (held > 0) == (bound > 0);
  } else {
    return true;
  }
}

}  // namespace internal

// An integer or floating-point number from kLow to kHigh, both included. It
// converts to T, and is also at `.value`.
template <typename T, auto kLow, auto kHigh>
struct InRange : internal::Wrapped<T> {
  static_assert(std::is_arithmetic_v<T> && !std::is_same_v<T, bool>,
                "InRange takes an integer or floating-point type");
  static_assert(internal::CanHold<T>(kLow) && internal::CanHold<T>(kHigh),
                "InRange: a bound does not fit the type");
  static_assert(static_cast<T>(kLow) <= static_cast<T>(kHigh),
                "InRange: give the lower bound first");

  constexpr InRange(T initial = static_cast<T>(kLow))
      : internal::Wrapped<T>(initial) {}
};

// One of the listed integers or enumerators. It converts to their type, and is
// also at `.value`.
template <auto kFirst, decltype(kFirst)... kOthers>
struct OneOf : internal::Wrapped<decltype(kFirst)> {
  constexpr OneOf(decltype(kFirst) initial = kFirst)
      : internal::Wrapped<decltype(kFirst)>(initial) {}
};

// A string or container of kMin to kMax elements.
template <typename Container, size_t kMin,
          size_t kMax = std::numeric_limits<size_t>::max()>
struct Sized : Container {
  static_assert(kMin <= kMax, "Sized: give the lower bound first");

  using Container::Container;
  Sized() = default;
  Sized(Container initial) : Container(std::move(initial)) {}
};

// Bytes that last until the test's body returns: std::span<const uint8_t> for
// C++17. They are a heap block of exactly this size, so ASan sees an overrun.
class Bytes {
 public:
  constexpr Bytes() = default;
  constexpr Bytes(const uint8_t* data, size_t size)
      : data_(data), size_(size) {}
  // A literal, with the zero bytes inside it but not the one that ends it.
  template <size_t kLength>
  Bytes(const char (&literal)[kLength])
      : Bytes(reinterpret_cast<const uint8_t*>(literal), kLength - 1) {}

  constexpr const uint8_t* data() const { return data_; }
  constexpr size_t size() const { return size_; }
  constexpr bool empty() const { return size_ == 0; }
  constexpr const uint8_t* begin() const { return data_; }
  constexpr const uint8_t* end() const { return data_ + size_; }
  constexpr uint8_t operator[](size_t index) const { return data_[index]; }
  std::string_view text() const {
    return {reinterpret_cast<const char*>(data_), size_};
  }

 private:
  const uint8_t* data_ = nullptr;
  size_t size_ = 0;
};

// NOLINTEND(google-explicit-constructor)

}  // namespace cerebro

#endif  // CEREBRO_ARGUMENTS_H_
