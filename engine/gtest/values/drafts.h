#ifndef CEREBRO_ENGINE_GTEST_VALUES_DRAFTS_H_
#define CEREBRO_ENGINE_GTEST_VALUES_DRAFTS_H_

// Values on their way from the test's own code.

#include <optional>
#include <string>
#include <vector>

#include "engine/gtest/values/type.h"

namespace cerebro {

struct internal::Draft {
  uint64_t number = 0;
  std::string text = {};  // In the units of the C++ string.
  std::vector<Draft> parts = {};
  bool is_opaque = false;
  bool is_stranger = false;               // Then it is opaque too.
  std::optional<gtest::Value> pool = {};  // If it is one.
};

namespace gtest {

// Returns nothing if a part is opaque, or is wide text that is not Unicode. The
// value may be outside the type's bounds.
std::optional<Value> ValueOf(const Type& type, const internal::Draft& draft);
// Whether it is known to be outside the type, opaque or not.
bool IsStranger(const Type& type, const internal::Draft& draft);
// The value of what `write` makes of `value`.
std::optional<Value> ValueOf(const Type& type, internal::Writer write,
                             const void* value);

}  // namespace gtest
}  // namespace cerebro

#endif  // CEREBRO_ENGINE_GTEST_VALUES_DRAFTS_H_
