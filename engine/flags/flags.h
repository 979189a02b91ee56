#ifndef CEREBRO_ENGINE_FLAGS_FLAGS_H_
#define CEREBRO_ENGINE_FLAGS_FLAGS_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/flags/options.h"

namespace cerebro {

struct ParsedFlags {
  Options options;
  std::vector<std::string> notes;  // Whole log lines, without their ends.
};

// `arguments` start with the program's name. The syntax is libFuzzer's, but a
// value is read whole or refused. Looks at no file.
absl::StatusOr<ParsedFlags> ParseFlags(
    const std::vector<std::string>& arguments);

// Whether `argument` chooses a mode in which other processes run the inputs.
// As under libFuzzer, those processes are not shown it.
bool IsForSupervisor(absl::string_view argument);

std::string HelpText(const std::string& program);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_FLAGS_FLAGS_H_
