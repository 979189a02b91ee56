#ifndef CEREBRO_ENGINE_GTEST_VALUES_NAMES_H_
#define CEREBRO_ENGINE_GTEST_VALUES_NAMES_H_

// Reads the C++ text that compilers and macros give.

#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace cerebro::gtest {

// Returns what follows the "=" in GCC's "f() [with T = int]" or in Clang's
// "f() [T = int]".
absl::string_view TemplateArgument(absl::string_view signature);

// Spells a name as its user would.
std::string Tidy(absl::string_view name);

// Splits at the commas that are outside all brackets.
std::vector<absl::string_view> SplitList(absl::string_view text);

// The letters, digits and underscores that `text` ends with.
absl::string_view LastWord(absl::string_view text);

// The name in the declaration of a parameter; empty if it has none.
absl::string_view ParameterName(absl::string_view declaration);

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_VALUES_NAMES_H_
