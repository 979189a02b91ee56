// Brings symbols and source names to forms in which they can be compared.

#ifndef CEREBRO_ANALYZER_MODEL_PROFILE_SYMBOL_H_
#define CEREBRO_ANALYZER_MODEL_PROFILE_SYMBOL_H_

#include <optional>
#include <string>

#include "absl/strings/string_view.h"

namespace cerebro {

// Returns nothing for a C name, or one that the C++ runtime cannot read.
std::optional<std::string> Demangle(const std::string& symbol);

// Returns `symbol` without what compilers and linkers append, such as
// ".llvm.12", ".isra.0" or "@@VERSION".
absl::string_view StripSymbolSuffix(absl::string_view symbol);

// Whether `symbol` is only a piece of its function: a cold part or a thunk.
bool IsFragmentSymbol(absl::string_view symbol);

// Returns a symbol as C++ source would spell it, or unchanged if it is a C
// name. All variants of a constructor or destructor give the same text.
std::string DemangleSymbol(absl::string_view symbol);

// A function's name without what differs between instances and compilers.
struct NameOutline {
  // Scopes and name, without return type, template arguments, ABI tags and
  // anonymous namespaces. Every lambda is "lambda#".
  std::string path;
  // From the opening parenthesis on, if the name has a parameter list.
  std::optional<std::string> parameters;
  int parameter_count = 0;
  int lambda_number = 0;    // Of the innermost lambda.
  bool is_generic = false;  // It has template arguments or is a lambda.
};

// Takes a demangled symbol or a ProfileFunction::name.
NameOutline OutlineName(absl::string_view name);

}  // namespace cerebro

#endif  // CEREBRO_ANALYZER_MODEL_PROFILE_SYMBOL_H_
