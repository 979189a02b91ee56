#include "engine/gtest/values/drafts.h"

#include <cstring>

#include "engine/gtest/values/unicode.h"

namespace cerebro {
namespace gtest {
namespace {

template <typename Unit>
std::optional<Value> WideValueOf(const std::string& bytes) {
  std::u32string characters;
  for (size_t at = 0; at < bytes.size(); at += sizeof(Unit)) {
    Unit unit = 0;
    std::memcpy(&unit, &bytes[at], sizeof(unit));
    if (sizeof(Unit) == sizeof(char16_t) && !characters.empty() &&
        utf8::internal::is_trail_surrogate(unit) &&
        characters.back() >> 10 == kFirstSurrogate >> 10) {
      characters.back() =
          (characters.back() << 10) + unit + utf8::internal::SURROGATE_OFFSET;
    } else {
      characters += unit;
    }
  }
  for (const char32_t character : characters) {
    if (!IsCharacter(character)) return std::nullopt;
  }
  return Value{.bytes = Utf8Of(characters)};
}

}  // namespace

std::optional<Value> ValueOf(const Type& type, const internal::Draft& draft) {
  if (draft.is_opaque) return std::nullopt;
  if (type.is_wide()) {
    return type.shape.width == sizeof(char16_t)
               ? WideValueOf<char16_t>(draft.text)
               : WideValueOf<char32_t>(draft.text);
  }
  Value value = {draft.number, draft.text};
  for (size_t i = 0; i < draft.parts.size(); ++i) {
    std::optional<Value> part = ValueOf(type.part(value, i), draft.parts[i]);
    if (!part) return std::nullopt;
    value.parts.push_back(*std::move(part));
  }
  return value;
}

}  // namespace gtest

namespace internal {

Draft* cerebro_fuzz_test_v2_add(Draft* parent, uint64_t number, Text text) {
  return &parent->parts.emplace_back(
      Draft{number, {text.data, text.data + text.size}});
}

void cerebro_fuzz_test_v2_add_opaque(Draft* parent) {
  parent->parts.push_back({.is_opaque = true});
}

}  // namespace internal
}  // namespace cerebro
