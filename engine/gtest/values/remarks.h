#ifndef CEREBRO_ENGINE_GTEST_VALUES_REMARKS_H_
#define CEREBRO_ENGINE_GTEST_VALUES_REMARKS_H_

#include <map>
#include <optional>
#include <string>

#include "engine/gtest/values/type.h"

namespace cerebro::gtest {

// What the test's code has made of a value. Only running it can tell.
struct Remark {
  std::string comment;
  std::optional<std::string> source;  // See Note::kSource.
  bool is_omitted = false;
  bool is_called = false;
  // What it has become, if anything else.
  const Type* type = nullptr;
  const Value* value = nullptr;
};

using Remarks = std::map<const Value*, Remark>;

// Whether values of the type are printed well only with remarks.
inline bool NeedsRemarks(const Type& whole) {
  return AnyPart(whole, [](const Type& type) {
    const Shape& shape = type.shape;
    return shape.has_printer || shape.is_filtered ||
           shape.style == Shape::kMade || shape.style == Shape::kPool ||
           shape.style == Shape::kCalls;
  });
}

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_VALUES_REMARKS_H_
