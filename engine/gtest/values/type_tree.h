#ifndef CEREBRO_ENGINE_GTEST_VALUES_TYPE_TREE_H_
#define CEREBRO_ENGINE_GTEST_VALUES_TYPE_TREE_H_

#include <map>

#include "absl/status/status.h"
#include "engine/gtest/values/type.h"

namespace cerebro::gtest {

// Version 2 knows more values of some enumerations. That is all that differs.
inline constexpr int kEncodingVersion = 2;

// The Type of a Shape, and those of all its parts. The shapes may then go.
class TypeTree {
 public:
  explicit TypeTree(const Shape& root, int version = kEncodingVersion);
  TypeTree(const TypeTree&) = delete;
  TypeTree& operator=(const TypeTree&) = delete;

  const Type& root() const { return *root_; }

  // Unless this is OK, no value of the type may be made. It is out of range if
  // some part has no values.
  const absl::Status& status() const { return status_; }

  // The lowest version of the encoding that means the same.
  int version() const { return version_; }

 private:
  const Type& Add(const Shape& shape);
  void AddChoices(const Shape& shape, Type& type);
  void AddLanguage(Type& type);
  void CheckForEndlessValues();

  const int rules_;
  int version_ = 1;
  absl::Status status_;
  std::map<const Shape*, Type> types_;
  const Type* root_;
};

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_VALUES_TYPE_TREE_H_
