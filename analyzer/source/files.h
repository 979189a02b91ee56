#ifndef CEREBRO_ANALYZER_SOURCE_FILES_H_
#define CEREBRO_ANALYZER_SOURCE_FILES_H_

#include <string>

#include "absl/status/statusor.h"

namespace cerebro::source {

// Returns `path`, taken from `directory` if it is relative, with symbolic
// links and dots resolved as far as it exists.
std::string RealPath(const std::string& directory, const std::string& path);

// See NormalizeText().
absl::StatusOr<std::string> ReadTextFile(const std::string& path);

// Fails as WriteFileAtomically would, but changes nothing.
absl::Status CheckWritable(const std::string& path);

}  // namespace cerebro::source

#endif  // CEREBRO_ANALYZER_SOURCE_FILES_H_
