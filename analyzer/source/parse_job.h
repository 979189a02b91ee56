#ifndef CEREBRO_ANALYZER_SOURCE_PARSE_JOB_H_
#define CEREBRO_ANALYZER_SOURCE_PARSE_JOB_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "analyzer/source/compile_database.h"
#include "analyzer/source/options.h"

namespace cerebro::source {

// One file to parse, with flags that libclang can be given.
struct ParseJob {
  std::string directory;
  std::string file;
  // "-x" and the language, then macros and search paths.
  std::vector<std::string> flags;
  // The standard, the machine and dialect switches. This Clang may not know
  // them, and the file may well parse without.
  std::vector<std::string> optional_flags;
  // Why the command could not be read, if so.
  std::string error;

  bool operator==(const ParseJob&) const = default;
};

// Keeps, of a GCC or Clang command, only the flags that decide what the source
// means. So nothing is written, no plugin is loaded and no warning is an error.
// The job's `flags` are empty for a file that is neither C nor C++.
ParseJob MakeParseJob(const CompileCommand& command);

// Returns the jobs that the command line asks for, each once, largest first.
absl::StatusOr<std::vector<ParseJob>> PlanJobs(const Options& options);

}  // namespace cerebro::source

#endif  // CEREBRO_ANALYZER_SOURCE_PARSE_JOB_H_
