#ifndef CEREBRO_ANALYZER_LINES_NAMES_H_
#define CEREBRO_ANALYZER_LINES_NAMES_H_

#include <string>

#include "absl/strings/string_view.h"

namespace cerebro {

// A symbol of C, C++ or Rust as its source spells it.
std::string FullName(const std::string& symbol);

// The same without parameters, template arguments and outer scopes, to fit in a
// table.
std::string ShortName(const std::string& symbol);

// Whether a user who writes `name` means this function: by its symbol, or by
// its name with any of its scopes.
bool IsCalled(const std::string& symbol, absl::string_view name);

}  // namespace cerebro

#endif  // CEREBRO_ANALYZER_LINES_NAMES_H_
