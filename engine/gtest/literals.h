#ifndef CEREBRO_ENGINE_GTEST_LITERALS_H_
#define CEREBRO_ENGINE_GTEST_LITERALS_H_

#include <string>

#include "absl/strings/string_view.h"
#include "engine/gtest/type.h"

namespace cerebro::gtest {

// Returns C++ that initialises a variable of `type` to exactly `value`.
std::string Literal(const Type& type, const Value& value);

// Returns an indented line such as "int port = 80;" for each parameter of the
// list `parameters`, whose types are the parts of `arguments`.
std::string Declarations(absl::string_view parameters, const Type& arguments,
                         const Value& value);

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_LITERALS_H_
