#ifndef CEREBRO_ANALYZER_LINES_RUST_NAMES_H_
#define CEREBRO_ANALYZER_LINES_RUST_NAMES_H_

#include <optional>
#include <string>

#include "absl/strings/string_view.h"

namespace cerebro {

// The path of a Rust symbol in either mangling, without its hash and generic
// arguments, as in "<url::Host as core::fmt::Debug>::fmt". Nothing for another
// symbol.
std::optional<std::string> RustPath(absl::string_view symbol);

}  // namespace cerebro

#endif  // CEREBRO_ANALYZER_LINES_RUST_NAMES_H_
