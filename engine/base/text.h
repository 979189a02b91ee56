#ifndef CEREBRO_ENGINE_BASE_TEXT_H_
#define CEREBRO_ENGINE_BASE_TEXT_H_

#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"

namespace cerebro {

// Returns a text file's content as UTF-8 with no byte-order mark. Reads UTF-16
// that has a mark, as Windows tools save it.
std::string DecodeText(absl::string_view content);
// The same, with "\n" line ends.
std::string NormalizeText(absl::string_view content);

// Returns `bytes` with `replace(byte)` for each that is no part of UTF-8.
std::string ReplaceStrayBytes(
    absl::string_view bytes,
    absl::FunctionRef<std::string(unsigned char)> replace);

// Reads any stray byte as Latin-1.
std::string ToUtf8(absl::string_view bytes);

// Points into `arguments`, and ends with a null.
std::vector<char*> AsArgv(std::vector<std::string>& arguments);

// ToUtf8(), in quotes and escaped.
std::string JsonString(absl::string_view bytes);

// Whether brackets nest deeper than in any JSON that a tool writes. Parsing
// such a text would take a hundred times its size.
bool NestsTooDeeply(absl::string_view json);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_BASE_TEXT_H_
