#ifndef CEREBRO_INTERNAL_ROW_H_
#define CEREBRO_INTERNAL_ROW_H_

#include <string>
#include <tuple>
#include <vector>

#include "cerebro/internal/codec.h"

namespace cerebro::internal {

// Only a Domain has one.
template <typename T>
using ValueOf = typename T::Value;

// The library knows the parts of a pool.
inline constexpr Shape kPoolShape = Describe<void>(Shape::kTuple, Shape::kPool);

// A row of domains. In the place of one there may be a function, which returns
// the domain for the values before it, or for the first of them.
template <typename... Specs>
class Row {
 public:
  explicit Row(Specs... specs) : specs_(std::move(specs)...) {}

  // The List of `Earlier`, and then of the types of the values.
  template <size_t kIndex, typename... Earlier>
  static auto Types() {
    if constexpr (kIndex == sizeof...(Specs)) {
      return List<Earlier...>();
    } else {
      using Part = std::decay_t<decltype(Resolve(
          std::get<kIndex>(std::declval<const std::tuple<Specs...>&>()),
          std::declval<const Earlier&>()...))>;
      return Types<kIndex + 1, Earlier..., ValueOf<Part>>();
    }
  }

  std::vector<const Shape*> Shapes() const {
    return std::apply(
        [](const Specs&... specs) {
          return std::vector<const Shape*>{ShapeOfSpec(specs)...};
        },
        specs_);
  }

  // Calls `use` with `earlier` and the values, unless one is rejected.
  template <size_t kIndex = 0, typename Use, typename... Earlier>
  CEREBRO_INTERNAL_UNTRACED bool Read([[maybe_unused]] const Node& node,
                                      Use&& use, Earlier&... earlier) const {
    if constexpr (kIndex == sizeof...(Specs)) {
      use(earlier...);
      return true;
    } else {
      const auto& spec = std::get<kIndex>(specs_);
      const auto& domain = Resolve(spec, std::as_const(earlier)...);
      const Node* part = &node.parts[kIndex];
      if constexpr (!kHas<ValueOf, std::decay_t<decltype(spec)>>) {
        part = cerebro_fuzz_test_v3_draw(part, &domain.source().shape);
        if (part == nullptr) return false;
      }
      auto value = domain.source().Read(*part);
      return value && Read<kIndex + 1>(node, use, earlier..., *value);
    }
  }

  template <typename... Values>
  void Write(Draft* parent, const Values&... values) const {
    std::apply(
        [&, tuple = Add(parent)](const Specs&... specs) {
          static_cast<void>(tuple);
          (WritePart(specs, values, tuple), ...);
        },
        specs_);
  }

 private:
  template <typename Spec, typename First, typename... Others>
  CEREBRO_INTERNAL_UNTRACED static auto CallWithFirst(
      const Spec& spec, const First& first, const Others&... /*unused*/) {
    return spec(first);
  }

  template <typename Spec, typename... Earlier>
  CEREBRO_INTERNAL_UNTRACED static decltype(auto) Resolve(
      const Spec& spec, [[maybe_unused]] const Earlier&... earlier) {
    if constexpr (kHas<ValueOf, Spec>) {
      return spec;
    } else if constexpr (std::is_invocable_v<const Spec&, const Earlier&...>) {
      return spec(earlier...);
    } else {
      return CallWithFirst(spec, earlier...);
    }
  }

  template <typename Spec>
  static const Shape* ShapeOfSpec([[maybe_unused]] const Spec& spec) {
    if constexpr (kHas<ValueOf, Spec>) {
      return &spec.source().shape;
    } else {
      return &kPoolShape;
    }
  }

  template <typename Spec, typename T>
  static void WritePart([[maybe_unused]] const Spec& spec,
                        [[maybe_unused]] const T& value, Draft* tuple) {
    if constexpr (kHas<ValueOf, Spec>) {
      using Own = ValueOf<Spec>;
      if constexpr (std::is_same_v<Own, T>) {
        return spec.source().Write(value, tuple);
      } else if constexpr (std::is_arithmetic_v<Own> &&
                           std::is_arithmetic_v<T>) {
        if (CanHold<Own>(value))
          return spec.source().Write(static_cast<Own>(value), tuple);
      } else if constexpr (std::is_same_v<Own, std::string> &&
                           std::is_constructible_v<Own, const T&>) {
        return spec.source().Write(Own(value), tuple);
      }
    }
    cerebro_fuzz_test_v3_add_opaque(tuple);
  }

  std::tuple<Specs...> specs_;
};

}  // namespace cerebro::internal

#endif  // CEREBRO_INTERNAL_ROW_H_
