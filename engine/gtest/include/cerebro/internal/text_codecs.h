#ifndef CEREBRO_INTERNAL_TEXT_CODECS_H_
#define CEREBRO_INTERNAL_TEXT_CODECS_H_

// Strings and bytes.

#include <string>
#include <string_view>
#if __cplusplus >= 202002L
#include <span>
#endif

#include "cerebro/arguments.h"
#include "cerebro/internal/shape.h"

namespace cerebro::internal {

template <typename Unit>
void WriteText(const Unit* units, size_t count, Draft* parent) {
  cerebro_fuzz_test_v3_add(
      parent, 0, {reinterpret_cast<const char*>(units), count * sizeof(Unit)});
}

template <typename T, typename Unit, Shape::Style kStyle>
struct TextCodec {
  static constexpr Shape Describe() {
    if constexpr (kStyle == Shape::kByteVector) {
      Shape shape = internal::Describe<T, Unit>(Shape::kText, kStyle);
      shape.is_copied = true;
      return shape;
    } else {
      Shape shape = internal::Describe<T>(Shape::kText, kStyle);
      shape.is_copied = !std::is_trivially_destructible_v<T>;
      shape.width = sizeof(Unit);
      shape.label = kStyle != Shape::kUnicode        ? ""
                    : std::is_same_v<Unit, wchar_t>  ? "L"
                    : std::is_same_v<Unit, char16_t> ? "u"
                    : std::is_same_v<Unit, char32_t> ? "U"
                                                     : "u8";
      return shape;
    }
  }
  CEREBRO_INTERNAL_UNTRACED static T Read(const Node& node) {
    const auto* units = reinterpret_cast<const Unit*>(node.text);
    if constexpr (kStyle == Shape::kByteVector) {
      return T(units, units + node.size);
    } else {
      return T(units, node.size);
    }
  }
  static void Write(const T& value, Draft* parent) {
    WriteText(value.data(), value.size(), parent);
  }
};

template <typename T, typename Unit>
using StringCodec =
    TextCodec<T, Unit,
              std::is_same_v<Unit, char> ? Shape::kPlain : Shape::kUnicode>;

template <typename Unit, typename Allocator>
struct Known<std::basic_string<Unit, std::char_traits<Unit>, Allocator>>
    : StringCodec<std::basic_string<Unit, std::char_traits<Unit>, Allocator>,
                  Unit> {};
template <typename Unit>
struct Known<std::basic_string_view<Unit>>
    : StringCodec<std::basic_string_view<Unit>, Unit> {};
template <>
struct Known<Bytes> : TextCodec<Bytes, uint8_t, Shape::kByteView> {};
#if __cplusplus >= 202002L
template <>
struct Known<std::span<const uint8_t>>
    : TextCodec<std::span<const uint8_t>, uint8_t, Shape::kByteView> {};
#endif

template <>
struct Known<const char*> {
  static constexpr Shape Describe() {
    return internal::Describe<const char*>(Shape::kText, Shape::kCString);
  }
  CEREBRO_INTERNAL_UNTRACED static const char* Read(const Node& node) {
    return node.text;
  }
  static void Write(const char* value, Draft* parent) {
    if (value == nullptr) return cerebro_fuzz_test_v3_add_opaque(parent);
    WriteText(value, std::string_view(value).size(), parent);
  }
};

// A field such as `char name[16]` holds a C string.
template <size_t kSize>
struct Known<char[kSize]> {
  static constexpr Shape Describe() {
    return Bound(Known<const char*>::Describe(), 0, kSize - 1);
  }
  CEREBRO_INTERNAL_UNTRACED static void Fill(char (&array)[kSize],
                                             const Node& node) {
    for (size_t i = 0; i < kSize; ++i)
      array[i] = i < node.size ? node.text[i] : '\0';
  }
  static void Write(const char (&array)[kSize], Draft* parent) {
    const std::string_view text(array, kSize);
    if (text.find('\0') == std::string_view::npos)
      return cerebro_fuzz_test_v3_add_opaque(parent);
    Known<const char*>::Write(array, parent);
  }
};

template <typename T>
using PathOf = std::enable_if_t<
    std::is_same_v<decltype(std::declval<const T&>().lexically_normal()), T>>;

template <typename T>
struct PathCodec {
  static constexpr Shape Describe() {
    return internal::Describe<T, const char*>(Shape::kTuple,
                                              Shape::kConstructed);
  }
  CEREBRO_INTERNAL_UNTRACED static T Read(const Node& node) {
    return T(node.parts[0].text);
  }
  static void Write(const T& value, Draft* parent) {
    WriteTuple(parent, value.c_str());
  }
};

}  // namespace cerebro::internal

#endif  // CEREBRO_INTERNAL_TEXT_CODECS_H_
