// Names for functions and their types.

#ifndef CEREBRO_ANALYZER_SOURCE_NAMES_H_
#define CEREBRO_ANALYZER_SOURCE_NAMES_H_

#include <clang-c/Index.h>

#include <string>

namespace cerebro::source {

// Returns "ns::Class::function". The scopes end at an enclosing function.
std::string QualifiedName(CXCursor declaration);

// Returns what tells overloads apart: "(int, char) const".
std::string ParameterList(CXCursor function);

// Returns a text that is equal for equal function types, in C and in C++,
// whatever typedefs spell them. Takes a function type or a pointer to one;
// returns "" for any other.
std::string TypeKey(CXType type);

// The same for a C pointer with no prototype, `int (*)()`, when it is called
// with `arguments` arguments.
std::string LooseTypeKey(CXType type, int arguments);

// Returns the function type that `type` is or points to, or an invalid type.
CXType FunctionTypeOf(CXType type);

}  // namespace cerebro::source

#endif  // CEREBRO_ANALYZER_SOURCE_NAMES_H_
