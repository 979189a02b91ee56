#ifndef CEREBRO_ANALYZER_SOURCE_COMPILE_DATABASE_H_
#define CEREBRO_ANALYZER_SOURCE_COMPILE_DATABASE_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace cerebro::source {

// How one source file is compiled.
struct CompileCommand {
  std::string directory;               // Absolute.
  std::string file;                    // Absolute.
  std::vector<std::string> arguments;  // From the compiler's name on.
};

// Splits a command into words as a POSIX shell does, but expands nothing.
absl::StatusOr<std::vector<std::string>> SplitCommand(absl::string_view text);

// Reads a compile_commands.json, given the file or its directory.
absl::StatusOr<std::vector<CompileCommand>> ReadCompileDatabase(
    const std::string& path);

}  // namespace cerebro::source

#endif  // CEREBRO_ANALYZER_SOURCE_COMPILE_DATABASE_H_
