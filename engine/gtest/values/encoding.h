#ifndef CEREBRO_ENGINE_GTEST_VALUES_ENCODING_H_
#define CEREBRO_ENGINE_GTEST_VALUES_ENCODING_H_

// A test's arguments as the bytes of an input. docs/fuzz-test-data.md defines
// the format. Numbers and strings appear as they are, for the compare solver;
// and nothing holds a length, so that an edit to one value leaves the others
// alone.

#include <string>

#include "absl/strings/string_view.h"
#include "engine/gtest/values/type.h"

namespace cerebro::gtest {

// `arguments` is the tuple of a test's parameters. Any input gives a value that
// is within the type's bounds.
Value Decode(const Type& arguments, absl::string_view input);
// The same, in the memory that `value` has from an earlier input.
void DecodeInto(const Type& arguments, absl::string_view input, Value& value);

// Decode() gives `value` back if, and only if, it is within the bounds.
std::string Encode(const Type& arguments, const Value& value);

// The value that no bytes stand for.
Value Least(const Type& type);

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_VALUES_ENCODING_H_
