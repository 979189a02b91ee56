#ifndef CEREBRO_INTERNAL_CODEC_H_
#define CEREBRO_INTERNAL_CODEC_H_

// Chooses the codec of each type.

#include <limits>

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
    cerebro_fuzz_test_v3_add_opaque(parent);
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

// A view of a domain's string. The text is a heap block of exactly its size, so
// that a sanitizer sees a read past its end.
template <typename View>
class ExactCopy {
 public:
  CEREBRO_INTERNAL_UNTRACED explicit ExactCopy(const std::string& text)
      : size_(text.size()), block_(new char[size_ + kIsCString]) {
    __builtin_memcpy(block_, text.c_str(), size_ + kIsCString);
  }
  ExactCopy(const ExactCopy&) = delete;
  ExactCopy& operator=(const ExactCopy&) = delete;
  CEREBRO_INTERNAL_UNTRACED ~ExactCopy() { delete[] block_; }

  // NOLINTNEXTLINE(google-explicit-constructor)
  CEREBRO_INTERNAL_UNTRACED operator View() const {
    if constexpr (kIsCString) {
      return block_;
    } else {
      return View(block_, size_);
    }
  }

 private:
  static constexpr bool kIsCString = std::is_pointer_v<View>;

  const size_t size_;
  char* const block_;
};

template <typename T>
inline constexpr bool kIsView =
    std::is_same_v<T, const char*> ||
    (std::is_trivially_destructible_v<T> &&
     std::is_constructible_v<T, const char*, size_t>);

// Whether a parameter that was declared so keeps the value of a domain.
template <typename Declared, typename T>
CEREBRO_INTERNAL_UNTRACED bool Fits([[maybe_unused]] const T& value) {
  using To = std::decay_t<Declared>;
  bool fits = true;
  if constexpr (std::is_same_v<T, To>) {
    return true;
  } else if constexpr (std::is_integral_v<T> && std::is_integral_v<To>) {
    fits = CanHold<To>(value);
  } else if constexpr (std::is_floating_point_v<T> &&
                       std::is_floating_point_v<To> && sizeof(To) < sizeof(T)) {
    using Limits = std::numeric_limits<To>;
    const T size = value < 0 ? -value : value;
    fits = !__builtin_isfinite(size) ||
           (size <= T{Limits::max()} &&
            (size <= 0 || size >= T{Limits::denorm_min()}));
  }
  if (!fits)
    cerebro_fuzz_test_v3_count(Tally::kMisfit, TextOf(SignatureOfType<To>()),
                               0);
  return fits;
}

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
  } else if constexpr (std::is_same_v<T, std::string> &&
                       kIsView<std::decay_t<Declared>>) {
    return ExactCopy<std::decay_t<Declared>>(variable);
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
      cerebro_fuzz_test_v3_add_opaque(parent);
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
