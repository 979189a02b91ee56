#ifndef CEREBRO_ENGINE_GTEST_VALUES_CANONICAL_H_
#define CEREBRO_ENGINE_GTEST_VALUES_CANONICAL_H_

#include <optional>
#include <string>

#include "absl/strings/string_view.h"
#include "engine/gtest/values/type.h"

namespace cerebro::gtest {

// A text of the value alone, which holds no C++ type. It stays the same under a
// change of the type that keeps the value.
std::string Canonical(const Type& type, const Value& value);

// Reads such a text of a call sequence, which may since have gained or lost
// other calls and invariants. Nothing if `sequence` cannot make those calls.
std::optional<Value> ParseCalls(const Type& sequence, absl::string_view text);

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_VALUES_CANONICAL_H_
