#ifndef CEREBRO_ANALYZER_SOURCE_OPTIONS_H_
#define CEREBRO_ANALYZER_SOURCE_OPTIONS_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace cerebro::source {

// The command line of cerebro-analyze.
struct Options {
  std::string database;  // A compile_commands.json, or its directory.
  std::vector<std::string> files;
  std::vector<std::string> compiler_flags;
  std::string output = "profile.json";
  int jobs = 0;  // 0: one for each processor.
  int top = 10;
  bool help = false;
  bool version = false;
};

extern const char kUsage[];

// `arguments` leaves out the program's name.
absl::StatusOr<Options> ParseOptions(const std::vector<std::string>& arguments);

}  // namespace cerebro::source

#endif  // CEREBRO_ANALYZER_SOURCE_OPTIONS_H_
