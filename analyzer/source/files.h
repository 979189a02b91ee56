#ifndef CEREBRO_ANALYZER_SOURCE_FILES_H_
#define CEREBRO_ANALYZER_SOURCE_FILES_H_

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace cerebro::source {

// Returns `path`, taken from `directory` if it is relative, with symbolic
// links and dots resolved as far as it exists.
std::string RealPath(const std::string& directory, const std::string& path);

// Reads a text file without its byte order mark. UTF-16 becomes UTF-8.
absl::StatusOr<std::string> ReadTextFile(const std::string& path);

// Returns false if not all of `data` could be written.
bool WriteAll(int descriptor, absl::string_view data);

// Fails as WriteFileAtomically would, but changes nothing.
absl::Status CheckWritable(const std::string& path);

// Replaces the file in one step, or leaves it as it was. A device or a pipe is
// written in place.
absl::Status WriteFileAtomically(const std::string& path,
                                 absl::string_view contents);

}  // namespace cerebro::source

#endif  // CEREBRO_ANALYZER_SOURCE_FILES_H_
