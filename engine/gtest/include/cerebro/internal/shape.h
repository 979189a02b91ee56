#ifndef CEREBRO_INTERNAL_SHAPE_H_
#define CEREBRO_INTERNAL_SHAPE_H_

// What all codecs build on. A codec describes a type as a Shape, and converts
// its values from nodes and to drafts. The bytes of an input are the library's
// business.

#include <cstddef>
#include <cstdint>
#include <ostream>
#include <sstream>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "cerebro/internal/abi.h"

namespace cerebro::internal {

template <typename... Types>
struct List {};

template <typename>
inline constexpr bool kNever = false;

// Whether Trait<T> is well-formed.
template <template <typename> class Trait, typename T, typename = void>
inline constexpr bool kHas = false;
template <template <typename> class Trait, typename T>
inline constexpr bool kHas<Trait, T, std::void_t<Trait<T>>> = true;

// Has Describe(), Read() and Write(). Defined in codec.h.
template <typename T>
struct Codec;

// A specialisation is the codec of a type that is known by its name.
template <typename T, typename = void>
struct Known {
  using Unknown = void;
};

// The compiler spells out the template argument, and the library reads it.
template <typename T>
constexpr const char* SignatureOfType() {
  return __PRETTY_FUNCTION__;
}

// No two of these are alike, so a linker does not fold them.
template <typename T>
CEREBRO_INTERNAL_UNTRACED const char* Marker([[maybe_unused]] T* pointer) {
  return SignatureOfType<T>();
}

template <typename T>
Shape Mark(Shape shape) {
  shape.marker = reinterpret_cast<void (*)()>(&Marker<T>);
  return shape;
}

template <typename T>
using PrintToOf =
    decltype(PrintTo(std::declval<const T&>(), std::declval<std::ostream*>()));
template <typename T>
using ShiftOf = decltype(operator<<(std::declval<std::ostream&>(),
                                    std::declval<const T&>()));

// What AbslStringify() and FuzzTestPrintSourceCode() write to.
struct Sink {
  void Append(size_t count, char c) { text.append(count, c); }
  void Append(const char* more) { text += more; }
  template <typename View>
  void Append(const View& more) {
    text.append(more.data(), more.size());
  }
  template <typename View>
  friend void AbslFormatFlush(Sink* sink, View more) {
    sink->Append(more);
  }

  std::string text;
};
template <typename T>
using StringifyOf =
    decltype(AbslStringify(std::declval<Sink&>(), std::declval<const T&>()));
template <typename T>
using SourceCodeOf = decltype(FuzzTestPrintSourceCode(
    std::declval<Sink&>(), std::declval<const T&>()));

// A codec says kIsUsers of the types that a user may have given a printer.
template <typename T>
using IsUsers = std::enable_if_t<Codec<T>::kIsUsers>;

template <typename T>
constexpr bool HasPrinter() {
  if constexpr (kHas<IsUsers, T>) {
    return kHas<PrintToOf, T> || kHas<SourceCodeOf, T> ||
           kHas<StringifyOf, T> || (std::is_class_v<T> && kHas<ShiftOf, T>);
  } else {
    return false;
  }
}

CEREBRO_INTERNAL_UNTRACED inline Text TextOf(std::string_view text) {
  return {text.data(), text.size()};
}

// Puts what the user's printer says of `value` beside `node`.
template <typename T>
CEREBRO_INTERNAL_UNTRACED void Comment([[maybe_unused]] const Node& node,
                                       [[maybe_unused]] const T& value) {
  if constexpr (HasPrinter<T>()) {
    if (!cerebro_fuzz_test_v3_takes_notes()) return;
    std::ostringstream stream;
    Sink sink;
    if constexpr (kHas<PrintToOf, T>) {
      PrintTo(value, &stream);
    } else if constexpr (kHas<SourceCodeOf, T>) {
      FuzzTestPrintSourceCode(sink, value);
    } else if constexpr (kHas<StringifyOf, T>) {
      AbslStringify(sink, value);
    } else {
      stream << value;
    }
    cerebro_fuzz_test_v3_note(&node, Note::kComment,
                              TextOf(stream.str() + sink.text));
  }
}

template <typename T>
constexpr Shape WholeShape() {
  Shape shape = Codec<T>::Describe();
  shape.has_printer = HasPrinter<T>();
  return shape;
}

template <typename T>
const Shape& ShapeOf() {
  static const Shape kShape = WholeShape<T>();
  return kShape;
}

template <typename T>
CEREBRO_INTERNAL_UNTRACED T Read(const Node& node) {
  if constexpr (HasPrinter<T>()) {
    T value = Codec<T>::Read(node);
    Comment(node, value);
    return value;
  } else {
    return Codec<T>::Read(node);
  }
}

template <typename... Parts>
inline constexpr Shape::Getter kGetters[] = {ShapeOf<Parts>..., nullptr};

template <typename T, typename... Parts>
constexpr Shape Describe(Shape::Kind kind, Shape::Style style) {
  Shape shape;
  shape.kind = kind;
  shape.style = style;
  shape.type_signature = SignatureOfType<T>();
  shape.getters = kGetters<Parts...>;
  shape.part_count = sizeof...(Parts);
  return shape;
}

constexpr Shape Bound(Shape shape, uint64_t low, uint64_t high) {
  shape.is_bounded = true;
  shape.low = low;
  shape.high = high;
  return shape;
}

// For a number, or for a node that is to get parts.
inline Draft* Add(Draft* parent, uint64_t number = 0) {
  return cerebro_fuzz_test_v3_add(parent, number, {});
}

template <typename... Parts>
void WriteTuple(Draft* parent, const Parts&... parts) {
  [[maybe_unused]] Draft* tuple = Add(parent);
  (Codec<Parts>::Write(parts, tuple), ...);
}

}  // namespace cerebro::internal

#endif  // CEREBRO_INTERNAL_SHAPE_H_
