#ifndef CEREBRO_INTERNAL_STRUCT_CODECS_H_
#define CEREBRO_INTERNAL_STRUCT_CODECS_H_

// Types with a fixed row of parts.

#include <tuple>

#include "cerebro/internal/container_codecs.h"
#include "cerebro/internal/fields.h"

namespace cerebro::internal {

// Braces evaluate from left to right. A bit-field takes the low bits.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
template <typename T, typename... Parts, size_t... kIndex>
CEREBRO_INTERNAL_UNTRACED T ReadInBraces([[maybe_unused]] const Node& node,
                                         List<Parts...> /*unused*/,
                                         std::index_sequence<kIndex...>) {
  return T{Read<Parts>(node.parts[kIndex])...};
}
#pragma GCC diagnostic pop

template <typename T, Shape::Style kStyle, typename... Parts>
struct RowCodec {
  static constexpr Shape Describe() {
    return internal::Describe<T, Parts...>(Shape::kTuple, kStyle);
  }
  CEREBRO_INTERNAL_UNTRACED static T Read(const Node& node) {
    return ReadInBraces<T>(node, List<Parts...>(),
                           std::index_sequence_for<Parts...>());
  }
};

template <typename T, typename... Parts>
struct TupleCodec : RowCodec<T, Shape::kPlain, std::remove_const_t<Parts>...> {
  static void Write(const T& value, Draft* parent) {
    std::apply([&](const Parts&... parts) { WriteTuple(parent, parts...); },
               value);
  }
};

template <typename... Parts>
struct Known<std::tuple<Parts...>>
    : TupleCodec<std::tuple<Parts...>, Parts...> {};
template <typename First, typename Second>
struct Known<std::pair<First, Second>>
    : TupleCodec<std::pair<First, Second>, First, Second> {};

struct FieldLister {
  template <typename... Parts>
  List<Parts...> operator()(const Parts&... /*unused*/) const {
    return {};
  }
};

template <typename T>
using FieldsOf = decltype(Fields<CountFields<T>()>::Apply(
    std::declval<const T&>(), FieldLister()));

template <typename T, typename = FieldsOf<T>>
struct StructCodec;
template <typename T, typename... Parts>
struct StructCodec<T, List<Parts...>> {
  using Row = RowCodec<T, Shape::kStruct, Parts...>;
  static constexpr bool kIsUsers = true;

  static Shape Describe() { return Mark<T>(Row::Describe()); }
  CEREBRO_INTERNAL_UNTRACED static T Read(const Node& node) {
    if constexpr ((std::is_array_v<Parts> || ...)) {
      T value{};
      Fields<sizeof...(Parts)>::Apply(value, Assigner{node.parts});
      return value;
    } else {
      return Row::Read(node);
    }
  }
  static void Write(const T& value, Draft* parent) {
    Fields<sizeof...(Parts)>::Apply(
        value, [&](const Parts&... parts) { WriteTuple(parent, parts...); });
  }

 private:
  struct Assigner {
    CEREBRO_INTERNAL_UNTRACED void operator()(Parts&... parts) {
      (Fill(parts, *next++), ...);
    }

    const Node* next;
  };
};

// An aggregate with a base class cannot be taken apart, but it can be made: its
// bases and fields tell their types as they are initialised. A Filler converts
// to any type, or only to an optional, which would also take it for its value.
// NOLINTBEGIN(google-explicit-constructor)
template <typename Source, bool kIsOptional>
struct Filler : Source {
  template <typename Part>
  CEREBRO_INTERNAL_UNTRACED operator Part() && {
    return this->template Get<Part>();
  }
};
template <typename Source>
struct Filler<Source, true> : Source {
  template <typename Part>
  CEREBRO_INTERNAL_UNTRACED operator std::optional<Part>() && {
    return this->template Get<std::optional<Part>>();
  }
};
// NOLINTEND(google-explicit-constructor)

struct ShapeTaker {
  template <typename Part>
  Part Get() {
    *getter = ShapeOf<Part>;
    return Part{};
  }

  Shape::Getter* getter;
};
struct NodeReader {
  template <typename Part>
  CEREBRO_INTERNAL_UNTRACED Part Get() {
    return Read<Part>(*node);
  }

  const Node* node;
};

template <bool... kIsOptional>
struct Fillers {
  template <typename T>
  using Fit = decltype(T{std::declval<Filler<ShapeTaker, kIsOptional>>()...});
  static constexpr size_t kCount = sizeof...(kIsOptional);

  template <typename T>
  static constexpr auto Complete() {
    using Any = Fillers<kIsOptional..., false>;
    using Optional = Fillers<kIsOptional..., true>;
    if constexpr (kHas<Any::template Fit, T>) {
      return Any::template Complete<T>();
    } else if constexpr (kHas<Optional::template Fit, T>) {
      return Optional::template Complete<T>();
    } else {
      return Fillers();
    }
  }

  template <typename T, typename Source, typename Item>
  CEREBRO_INTERNAL_UNTRACED static T Make(Item* next) {
    return T{Filler<Source, kIsOptional>{{next++}}...};
  }
};

template <typename T>
struct DerivedCodec {
  using Own = decltype(Fillers<>::Complete<T>());
  static constexpr bool kIsUsers = true;

  static Shape Describe() {
    static Shape::Getter getters[Own::kCount];
    Own::template Make<T, ShapeTaker>(getters);
    Shape shape = internal::Describe<T>(Shape::kTuple, Shape::kStruct);
    shape.getters = getters;
    shape.part_count = Own::kCount;
    return Mark<T>(shape);
  }
  CEREBRO_INTERNAL_UNTRACED static T Read(const Node& node) {
    return Own::template Make<T, NodeReader>(node.parts);
  }
  static void Write(const T& /*value*/, Draft* parent) {
    cerebro_fuzz_test_v3_add_opaque(parent);
  }
};

// Classes of the standard library that are made of a number or two.

template <typename T>
using DurationOf = std::void_t<typename T::period, decltype(T::zero().count())>;
template <typename T>
struct DurationCodec : RowCodec<T, Shape::kConstructed, typename T::rep> {
  static void Write(const T& value, Draft* parent) {
    WriteTuple(parent, value.count());
  }
};

template <typename T>
using TimeOf = std::void_t<typename T::clock, decltype(T().time_since_epoch())>;
template <typename T>
struct TimeCodec : RowCodec<T, Shape::kConstructed, typename T::duration> {
  static void Write(const T& value, Draft* parent) {
    WriteTuple(parent, value.time_since_epoch());
  }
};

template <typename T>
using ComplexOf = std::void_t<typename T::value_type, decltype(T().imag())>;
template <typename T>
struct ComplexCodec : RowCodec<T, Shape::kConstructed, typename T::value_type,
                               typename T::value_type> {
  static void Write(const T& value, Draft* parent) {
    WriteTuple(parent, value.real(), value.imag());
  }
};

template <typename T>
using BitsetOf = decltype(T().flip().to_ullong());
template <typename T>
struct BitsetCodec {
  static const Shape& Digits() {
    static const Shape kShape = [] {
      Shape shape =
          Bound(Known<const char*>::Describe(), T().size(), T().size());
      shape.alphabet = {"01", 2};
      return shape;
    }();
    return kShape;
  }
  static constexpr Shape::Getter kDigits = Digits;

  static constexpr Shape Describe() {
    Shape shape = internal::Describe<T>(Shape::kTuple, Shape::kConstructed);
    shape.getters = &kDigits;
    shape.part_count = 1;
    return shape;
  }
  CEREBRO_INTERNAL_UNTRACED static T Read(const Node& node) {
    return T(node.parts[0].text);
  }
  static void Write(const T& value, Draft* parent) {
    WriteTuple(parent, value.to_string());
  }
};

}  // namespace cerebro::internal

#endif  // CEREBRO_INTERNAL_STRUCT_CODECS_H_
