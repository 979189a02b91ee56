#include "engine/gtest/values/drafts.h"

#include <cstring>

#include "engine/gtest/values/pool.h"
#include "engine/gtest/values/type_tree.h"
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

std::optional<Value> FirstAlternative(const Type& type,
                                      const internal::Draft& draft) {
  for (size_t i = 0; i < draft.parts.size(); ++i) {
    std::optional<Value> part = ValueOf(*type.parts[i], draft.parts[i]);
    if (part && IsWithin(*type.parts[i], *part))
      return Value{i, {}, {*std::move(part)}};
  }
  return std::nullopt;
}

std::optional<Value> ValueWithin(const TypeTree& types, internal::Writer write,
                                 const void* value) {
  if (!types.status().ok()) return std::nullopt;
  std::optional<Value> found = ValueOf(types.root(), write, value);
  if (found && !IsWithin(types.root(), *found)) found.reset();
  return found;
}

}  // namespace

std::optional<Value> ValueOf(const Type& type, internal::Writer write,
                             const void* value) {
  internal::Draft holder;
  write(value, &holder);
  return ValueOf(type, holder.parts[0]);
}

std::optional<Value> ValueOf(const Type& type, const internal::Draft& draft) {
  if (draft.is_opaque) return std::nullopt;
  if (draft.pool) return draft.pool;
  if (type.is_choice() && draft.number == internal::kAnyAlternative)
    return FirstAlternative(type, draft);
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

bool IsStranger(const Type& type, const internal::Draft& draft) {
  if (const std::optional<Value> value = ValueOf(type, draft))
    return !IsWithin(type, *value);
  const bool is_any =
      type.is_choice() && draft.number == internal::kAnyAlternative;
  size_t strangers = 0;
  for (size_t i = 0; i < draft.parts.size(); ++i) {
    strangers += IsStranger(
        is_any ? *type.parts[i] : type.part({draft.number}, i), draft.parts[i]);
  }
  return draft.is_stranger || strangers >= (is_any ? draft.parts.size() : 1);
}

}  // namespace gtest

namespace internal {

Draft* cerebro_fuzz_test_v3_add(Draft* parent, uint64_t number, Text text) {
  return &parent->parts.emplace_back(
      Draft{number, {text.data, text.data + text.size}});
}

void cerebro_fuzz_test_v3_add_opaque(Draft* parent) {
  parent->parts.push_back({.is_opaque = true});
}

void cerebro_fuzz_test_v3_add_stranger(Draft* parent) {
  parent->parts.push_back({.is_opaque = true, .is_stranger = true});
}

void cerebro_fuzz_test_v3_add_pool(Draft* parent, const Shape* shape,
                                   Writer write, const void* value) {
  const gtest::TypeTree types(*shape);
  const auto drawn = gtest::ValueWithin(types, write, value);
  Draft& draft = parent->parts.emplace_back();
  if (drawn) draft.pool = gtest::PoolFor(types.root(), *drawn);
  draft.is_opaque = !draft.pool;
}

bool cerebro_fuzz_test_v3_holds(const Shape* shape, Writer write,
                                const void* value) {
  return gtest::ValueWithin(gtest::TypeTree(*shape), write, value).has_value();
}

}  // namespace internal
}  // namespace cerebro
