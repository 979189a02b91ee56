#ifndef CEREBRO_ENGINE_GTEST_VALUES_TYPE_TREE_H_
#define CEREBRO_ENGINE_GTEST_VALUES_TYPE_TREE_H_

#include <map>

#include "absl/status/status.h"
#include "engine/gtest/values/type.h"

namespace cerebro::gtest {

// The Type of a Shape, and those of all its parts. The shapes may then go,
// unless their suggestions are wanted.
class TypeTree {
 public:
  explicit TypeTree(const Shape& root);
  TypeTree(const TypeTree&) = delete;
  TypeTree& operator=(const TypeTree&) = delete;

  const Type& root() const { return *root_; }

  // Unless this is OK, no value of the type may be made. It is out of range if
  // some part has no values.
  const absl::Status& status() const { return status_; }

  const std::map<const Shape*, Type>& all() const { return types_; }

  // Asks the domains for their seeds and words. Leaves out the seeds that are
  // not of their domain, and returns an error for the first.
  absl::Status AddSuggestions();

 private:
  const Type& Add(const Shape& shape);
  void AddChoices(const Shape& shape, Type& type);
  void AddLanguage(Type& type);
  void CheckForEndlessValues();

  absl::Status status_;
  std::map<const Shape*, Type> types_;
  const Type* root_;
};

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_VALUES_TYPE_TREE_H_
