#ifndef CEREBRO_INTERNAL_FIELDS_H_
#define CEREBRO_INTERNAL_FIELDS_H_

// Counts the fields of an aggregate, and takes it apart.

#include "cerebro/internal/shape.h"

namespace cerebro::internal {

inline constexpr size_t kMaxFields = 64;

// NOLINTBEGIN(google-explicit-constructor): these stand in for any field.
template <size_t>
struct AnyField {
  template <typename T>
  operator T() const;
};
template <typename Derived>
struct AnyBase {
  template <typename T,
            typename = std::enable_if_t<std::is_base_of_v<T, Derived> &&
                                        !std::is_same_v<T, Derived>>>
  operator T() &&;
};
// NOLINTEND(google-explicit-constructor)

template <size_t kCount>
struct Fields;

template <>
struct Fields<0> {
  template <typename T>
  using Filled = decltype(T{});
  template <typename T>
  using Exceeded = decltype(T{AnyField<0>()});
  template <typename T, typename Function>
  CEREBRO_INTERNAL_UNTRACED static auto Apply(T& /*whole*/, Function function) {
    return function();
  }
};

// Neither a structured binding nor a row of "{}" can come from a pack.
// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses)
#define CEREBRO_F_NAME(name) name
#define CEREBRO_F_BRACES(name) {}
#define CEREBRO_F_1(X, p) X(p##1)
#define CEREBRO_F_2(X, p) CEREBRO_F_1(X, p), X(p##2)
#define CEREBRO_F_3(X, p) CEREBRO_F_2(X, p), X(p##3)
#define CEREBRO_F_4(X, p) CEREBRO_F_3(X, p), X(p##4)
#define CEREBRO_F_5(X, p) CEREBRO_F_4(X, p), X(p##5)
#define CEREBRO_F_6(X, p) CEREBRO_F_5(X, p), X(p##6)
#define CEREBRO_F_7(X, p) CEREBRO_F_6(X, p), X(p##7)
#define CEREBRO_F_8(X, p) CEREBRO_F_7(X, p), X(p##8)
#define CEREBRO_F_ROWS_0(X)
#define CEREBRO_F_ROWS_1(X) CEREBRO_F_8(X, field0),
#define CEREBRO_F_ROWS_2(X) CEREBRO_F_ROWS_1(X) CEREBRO_F_8(X, field1),
#define CEREBRO_F_ROWS_3(X) CEREBRO_F_ROWS_2(X) CEREBRO_F_8(X, field2),
#define CEREBRO_F_ROWS_4(X) CEREBRO_F_ROWS_3(X) CEREBRO_F_8(X, field3),
#define CEREBRO_F_ROWS_5(X) CEREBRO_F_ROWS_4(X) CEREBRO_F_8(X, field4),
#define CEREBRO_F_ROWS_6(X) CEREBRO_F_ROWS_5(X) CEREBRO_F_8(X, field5),
#define CEREBRO_F_ROWS_7(X) CEREBRO_F_ROWS_6(X) CEREBRO_F_8(X, field6),
#define CEREBRO_F_ALL(X, rows, more) CEREBRO_F_ROWS_##rows(X) CEREBRO_F_##more(X, last)
#define CEREBRO_F_FIELDS(rows, more)                                            \
  template <>                                                                 \
  struct Fields<8 * rows + more> {                                            \
    template <typename T>                                                     \
    using Filled = decltype(T{CEREBRO_F_ALL(CEREBRO_F_BRACES, rows, more)});      \
    template <typename T>                                                     \
    using Exceeded =                                                          \
        decltype(T{CEREBRO_F_ALL(CEREBRO_F_BRACES, rows, more), AnyField<0>()});  \
    template <typename T, typename Function>                                  \
    CEREBRO_INTERNAL_UNTRACED static auto Apply(T& whole, Function function) {\
      auto& [CEREBRO_F_ALL(CEREBRO_F_NAME, rows, more)] = whole;                  \
      return function(CEREBRO_F_ALL(CEREBRO_F_NAME, rows, more));                 \
    }                                                                         \
  };
#define CEREBRO_F_ROW(rows)                                                     \
  CEREBRO_F_FIELDS(rows, 1) CEREBRO_F_FIELDS(rows, 2) CEREBRO_F_FIELDS(rows, 3)     \
  CEREBRO_F_FIELDS(rows, 4) CEREBRO_F_FIELDS(rows, 5) CEREBRO_F_FIELDS(rows, 6)     \
  CEREBRO_F_FIELDS(rows, 7) CEREBRO_F_FIELDS(rows, 8)
CEREBRO_F_ROW(0) CEREBRO_F_ROW(1) CEREBRO_F_ROW(2) CEREBRO_F_ROW(3)
CEREBRO_F_ROW(4) CEREBRO_F_ROW(5) CEREBRO_F_ROW(6) CEREBRO_F_ROW(7)
// NOLINTEND(bugprone-macro-parentheses)
    // clang-format on

    template <typename T, size_t... kIndex>
    auto Converted(std::index_sequence<kIndex...>)
        -> decltype(T{AnyField<kIndex>()...}, std::true_type());
template <typename T>
std::false_type Converted(...);

// An array takes one conversion for each element.
template <typename T, size_t kCount = kMaxFields + 1>
constexpr size_t CountByConversions() {
  if constexpr (kCount == 0 ||
                decltype(Converted<T>(
                    std::make_index_sequence<kCount>()))::value) {
    return kCount;
  } else {
    return CountByConversions<T, kCount - 1>();
  }
}

// "{}" counts an array once, but needs each field to have a default. More than
// kMaxFields stands for too many.
template <typename T, size_t kCount = 0>
constexpr size_t CountFields() {
  // NOLINTNEXTLINE(bugprone-branch-clone): each test needs those before it.
  if constexpr (!kHas<Fields<0>::Filled, T>) {
    return CountByConversions<T>();
  } else if constexpr (kCount == kMaxFields) {
    return kCount + kHas<Fields<kCount>::template Exceeded, T>;
  } else if constexpr (kHas<Fields<kCount + 1>::template Filled, T>) {
    return CountFields<T, kCount + 1>();
  } else if constexpr (kHas<Fields<kCount>::template Exceeded, T>) {
    return CountByConversions<T>();
  } else {
    return kCount;
  }
}

template <typename T>
using BaseOf = decltype(T{AnyBase<T>()});

}  // namespace cerebro::internal

#endif  // CEREBRO_INTERNAL_FIELDS_H_
