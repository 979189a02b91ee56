#ifndef CEREBRO_ENGINE_GTEST_VALUES_TYPE_H_
#define CEREBRO_ENGINE_GTEST_VALUES_TYPE_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "cerebro/internal/abi.h"
#include "engine/gtest/values/language.h"

namespace cerebro::gtest {

using internal::Shape;

// Lists that lie inside this many lists and choices are as short as they may
// be, and choices take their first part. So a type that contains itself stays
// finite.
inline constexpr int kMaxNesting = 32;

// No string or list is made longer than this, unless it has to be.
inline constexpr size_t kLargestSize = size_t{1} << 20;

// A value of some Type, which says which of the fields count.
struct Value {
  uint64_t number = 0;     // The bits, zero-extended, or the index of a choice.
  std::string bytes = {};  // UTF-8 for a wide string.
  std::vector<Value> parts = {};  // Or elements, or the one that is chosen.

  bool operator==(const Value&) const = default;
};

// A Shape, with what it points to worked out.
struct Type {
  struct Choice {
    uint64_t bits;
    std::string name;  // Of an enumerator; else empty.
    bool is_from_debug_info = false;

    bool operator==(const Choice&) const = default;
  };

  // Of its pointers, only `type_signature`, `marker` and `label` are sure to
  // last.
  Shape shape;
  std::vector<Choice> choices = {};  // Empty if any value will do.
  bool is_flags = false;             // Any union of the choices is a value.
  std::shared_ptr<const Language> language = {};  // Null for any bytes.
  std::vector<const Type*> parts = {};
  std::vector<Value> seeds = {};  // Each is within the bounds.
  std::vector<Value> words = {};

  std::string name() const;

  bool is_number() const { return shape.kind <= Shape::kFloat; }
  bool is_float() const { return shape.kind == Shape::kFloat; }
  bool is_text() const { return shape.kind == Shape::kText; }
  bool is_list() const { return shape.kind == Shape::kList; }
  bool is_choice() const { return shape.kind == Shape::kChoice; }
  bool is_pool() const { return shape.style == Shape::kPool; }
  bool is_wide() const { return is_text() && shape.width > 1; }

  // The type of `value.parts[index]`.
  const Type& part(const Value& value, size_t index) const {
    return *parts[is_list() ? 0 : is_choice() ? value.number : index];
  }
  // The nesting of its parts.
  int Inside(int nesting) const { return nesting + (is_list() || is_choice()); }

  // Of text or a list.
  size_t min_size() const { return shape.is_bounded ? shape.low : 0; }
  size_t max_size() const { return shape.is_bounded ? shape.high : SIZE_MAX; }
  bool declares_max_size() const {
    return (is_text() || is_list()) && max_size() < SIZE_MAX;
  }

  // These two return their argument if it is a value of the type, and
  // otherwise one that is.
  std::string Fit(std::string bytes) const;
  uint64_t Allowed(uint64_t bits) const;

  // The rest is for numbers.
  bool allows_any_bits() const {
    return choices.empty() && !shape.is_bounded && !shape.is_nonzero &&
           shape.kind != Shape::kBool;
  }
  uint64_t mask() const { return ~uint64_t{0} >> (64 - 8 * shape.width); }
  int64_t AsSigned(uint64_t bits) const;
  // With the sign extended, if it has one.
  uint64_t Widened(uint64_t bits) const {
    return shape.is_signed ? AsSigned(bits) : bits;
  }
  double AsDouble(uint64_t bits) const;
  uint64_t FromDouble(double value) const;
};

// A value inside another. It lasts until a list or choice around it changes.
struct Slot {
  const Type* type;
  Value* value;
};

// `value` and all that is inside it, each before its parts.
std::vector<Slot> SlotsOf(const Type& type, Value& value);

// Whether `value`, which has the parts that its type has, is within all bounds.
bool IsWithin(const Type& type, const Value& value);

// The type and all inside it, each once, the nearest first.
std::vector<const Type*> PartsOf(const Type& type);

// Whether `test` holds for the type or any inside it.
bool AnyPart(const Type& type, bool (*test)(const Type&));

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_VALUES_TYPE_H_
