#ifndef CEREBRO_ENGINE_BASE_TEXT_H_
#define CEREBRO_ENGINE_BASE_TEXT_H_

#include <string>

#include "absl/strings/string_view.h"

namespace cerebro {

// Returns a text file's content as UTF-8 with "\n" line ends and no byte-order
// mark. Reads UTF-16 that has a mark, as Windows tools save it.
std::string NormalizeText(absl::string_view content);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_BASE_TEXT_H_
