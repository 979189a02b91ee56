#ifndef CEREBRO_ENGINE_GTEST_TYPE_H_
#define CEREBRO_ENGINE_GTEST_TYPE_H_

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "cerebro/internal/abi.h"

namespace cerebro::gtest {

using internal::Shape;

// Vectors and optionals that lie inside this many others are empty, so that a
// type that contains itself stays finite.
inline constexpr int kMaxNesting = 32;

// A value of some Type, which says which of the fields count.
struct Value {
  uint64_t number = 0;  // The bits, zero-extended.
  std::string bytes = {};
  std::vector<Value> parts = {};  // Or elements.

  bool operator==(const Value&) const = default;
};

// A Shape, with what the compiler's signatures say spelled out.
struct Type {
  struct Choice {
    uint64_t bits;
    std::string name;  // Of an enumerator; else empty.
  };

  const Shape& shape;
  std::string name = {};
  std::vector<Choice> choices = {};  // Empty if any value will do.
  std::vector<const Type*> parts = {};

  bool is_number() const { return shape.kind <= Shape::kFloat; }
  bool is_bytes() const { return !is_number() && shape.kind < Shape::kVector; }
  // A vector or an optional.
  bool is_list() const {
    return shape.kind == Shape::kVector || shape.kind == Shape::kOptional;
  }
  const Type& part(size_t index) const { return *parts[is_list() ? 0 : index]; }

  // Of bytes or a list.
  size_t min_size() const { return shape.is_bounded ? shape.low : 0; }
  size_t max_size() const;

  // The rest is for numbers. Allowed() returns `bits` if that is a value of the
  // type, and otherwise one that is.
  uint64_t Allowed(uint64_t bits) const;
  uint64_t mask() const { return ~uint64_t{0} >> (64 - 8 * shape.width); }
  int64_t AsSigned(uint64_t bits) const;
  double AsDouble(uint64_t bits) const;
  uint64_t FromDouble(double value) const;
};

// The Type of a Shape, and those of all its parts.
class TypeTree {
 public:
  explicit TypeTree(const Shape& root) : root_(Add(root)) {}
  TypeTree(const TypeTree&) = delete;
  TypeTree& operator=(const TypeTree&) = delete;

  const Type& root() const { return root_; }

 private:
  const Type& Add(const Shape& shape);

  std::map<const Shape*, Type> types_;
  const Type& root_;
};

// Splits C++ text at the commas that are outside all brackets.
std::vector<absl::string_view> SplitList(absl::string_view text);

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_TYPE_H_
