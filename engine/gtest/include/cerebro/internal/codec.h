#ifndef CEREBRO_INTERNAL_CODEC_H_
#define CEREBRO_INTERNAL_CODEC_H_

// Chooses the codec of each type.

#include "cerebro/arguments.h"
#include "cerebro/internal/number_codecs.h"
#include "cerebro/internal/struct_codecs.h"

namespace cerebro::internal {

// A domain can still make such a type.
template <typename T>
struct OpaqueCodec {
  static constexpr bool kIsUsers = true;

  static constexpr Shape Describe() {
    return internal::Describe<T>(Shape::kTuple, Shape::kOpaque);
  }
  static T Read(const Node& /*node*/) {
    static_assert(kNever<T>,
                  "a fuzz test cannot make this type by itself; give the "
                  "parameter a domain, or specialise cerebro::Fuzzable as "
                  "<cerebro/arguments.h> shows. A protobuf message needs "
                  "<cerebro/protobuf.h>");
    __builtin_unreachable();
  }
  static void Write(const T& /*value*/, Draft* parent) {
    cerebro_fuzz_test_v2_add_opaque(parent);
  }
};

template <typename T>
struct Chosen {
  using Type = T;
};

template <typename T>
using UnknownOf = typename Known<T>::Unknown;

template <typename T>
constexpr auto ChooseBuiltin() {
  if constexpr (!kHas<UnknownOf, T>) {
    return Chosen<Known<T>>();
  } else if constexpr (!std::is_class_v<T>) {
    return Chosen<OpaqueCodec<T>>();
  } else if constexpr (std::is_aggregate_v<T>) {
    if constexpr (CountFields<T>() > kMaxFields) {
      return Chosen<OpaqueCodec<T>>();
    } else if constexpr (kHas<BaseOf, T>) {
      return Chosen<DerivedCodec<T>>();
    } else {
      return Chosen<StructCodec<T>>();
    }
  } else if constexpr (kHas<PathOf, T>) {
    return Chosen<PathCodec<T>>();
  } else if constexpr (kHas<RangeOf, T> || kHas<AdapterOf, T>) {
    return Chosen<ListCodec<T>>();
  } else if constexpr (kHas<DurationOf, T>) {
    return Chosen<DurationCodec<T>>();
  } else if constexpr (kHas<TimeOf, T>) {
    return Chosen<TimeCodec<T>>();
  } else if constexpr (kHas<ComplexOf, T>) {
    return Chosen<ComplexCodec<T>>();
  } else if constexpr (kHas<BitsetOf, T>) {
    return Chosen<BitsetCodec<T>>();
  } else {
    return Chosen<OpaqueCodec<T>>();
  }
}

// A parameter of Fuzzable<T>::Make() that is a T itself, made the usual way.
template <typename T>
struct Raw {
  T value;
};
template <typename T>
struct Known<Raw<T>> {
  using Builtin = typename decltype(ChooseBuiltin<T>())::Type;

  static constexpr Shape Describe() { return Builtin::Describe(); }
  CEREBRO_INTERNAL_UNTRACED static Raw<T> Read(const Node& node) {
    return {Builtin::Read(node)};
  }
};

template <typename T>
using MakeOf = decltype(&Fuzzable<T>::Make);
template <typename T>
using SplitOf = decltype(&Fuzzable<T>::Split);

// Passes a variable as a parameter that was declared so.
template <typename Declared, typename T>
CEREBRO_INTERNAL_UNTRACED decltype(auto) Pass(T& variable) {
  if constexpr (std::is_same_v<T, Raw<std::decay_t<Declared>>>) {
    return static_cast<Declared&&>(variable.value);
  } else if constexpr (std::is_same_v<T, std::decay_t<Declared>>) {
    return static_cast<Declared&&>(variable);
  } else if constexpr (std::is_arithmetic_v<T>) {
    static_assert(std::is_floating_point_v<T> ==
                      std::is_floating_point_v<std::decay_t<Declared>>,
                  "one of the domain and its parameter is an integer and the "
                  "other is not; name the type, as in Between<double>(0, 1)");
    return static_cast<std::decay_t<Declared>>(variable);
  } else if constexpr (std::is_same_v<Declared, const char*>) {
    return variable.c_str();
  } else {
    return std::move(variable);
  }
}

template <typename T, typename Make = decltype(Fuzzable<T>::Make)>
struct CustomCodec;
template <typename T, typename Result, typename... Declared>
struct CustomCodec<T, Result(Declared...) noexcept>
    : CustomCodec<T, Result(Declared...)> {};
template <typename T, typename Result, typename... Declared>
struct CustomCodec<T, Result(Declared...)> {
  static constexpr bool kIsUsers = true;
  template <typename Parameter>
  using Part = std::conditional_t<std::is_same_v<std::decay_t<Parameter>, T>,
                                  Raw<T>, std::decay_t<Parameter>>;
  using Values = std::tuple<Part<Declared>...>;

  static constexpr Shape Describe() {
    Shape shape =
        internal::Describe<T, Part<Declared>...>(Shape::kTuple, Shape::kCustom);
    shape.is_move_only = !std::is_copy_constructible_v<T>;
    return shape;
  }
  CEREBRO_INTERNAL_UNTRACED static T Read(const Node& node) {
    Values values = internal::Read<Values>(node);
    return Make(values, std::index_sequence_for<Declared...>());
  }
  static void Write([[maybe_unused]] const T& value, Draft* parent) {
    if constexpr (kHas<SplitOf, T> &&
                  std::is_same_v<Values,
                                 std::tuple<std::decay_t<Declared>...>>) {
      Codec<Values>::Write(Fuzzable<T>::Split(value), parent);
    } else {
      cerebro_fuzz_test_v2_add_opaque(parent);
    }
  }

 private:
  template <size_t... kIndex>
  CEREBRO_INTERNAL_UNTRACED static T Make(
      [[maybe_unused]] Values& values,
      std::index_sequence<kIndex...> /*unused*/) {
    return Fuzzable<T>::Make(Pass<Declared>(std::get<kIndex>(values))...);
  }
};

template <typename T>
constexpr auto Choose() {
  if constexpr (kHas<MakeOf, T>) {
    return Chosen<CustomCodec<T>>();
  } else {
    return ChooseBuiltin<T>();
  }
}

template <typename T>
struct Codec : decltype(Choose<T>())::Type {};

}  // namespace cerebro::internal

#endif  // CEREBRO_INTERNAL_CODEC_H_
