#ifndef CEREBRO_ENGINE_GTEST_VALUES_VERSIONS_H_
#define CEREBRO_ENGINE_GTEST_VALUES_VERSIONS_H_

// All that is known of the earlier versions of the encoding. Version 2 has more
// values of some enumerations than 1. Version 3 adds the fill of a pool, which
// no earlier input has.

#include <map>
#include <string>

#include "absl/strings/string_view.h"
#include "engine/gtest/values/type_tree.h"

namespace cerebro::gtest {

inline constexpr int kEncodingVersion = 3;

class Versions {
 public:
  // `types` are of a test's arguments, and must outlive this.
  explicit Versions(const TypeTree& types);
  Versions(const Versions&) = delete;
  Versions& operator=(const Versions&) = delete;

  // The lowest version in which all inputs of the test can be written.
  int lowest() const { return lowest_; }

  // Whether inputs of that version can be run as they are.
  bool IsCurrent(int version) const { return version > 1 || first_ == nullptr; }
  // Returns what Decode() takes for the content of a file of that version.
  std::string Open(int version, std::string content) const;
  // As DecodeInto().
  void Decode(absl::string_view input, Value& value) const;
  Value Decode(absl::string_view input) const {
    Value value;
    Decode(input, value);
    return value;
  }

 private:
  const Type& current_;
  int lowest_ = 1;
  // As version 1 has them, if that is otherwise.
  std::map<const Type*, Type> first_types_;
  const Type* first_ = nullptr;
};

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_VALUES_VERSIONS_H_
