#ifndef CEREBRO_TOOLS_CI_CHANGE_H_
#define CEREBRO_TOOLS_CI_CHANGE_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/process/launcher.h"

namespace cerebro::ci {

// Starts a command, with these additions to the environment. Its output goes to
// the end of those files, unless their names are empty.
absl::StatusOr<pid_t> Start(const Launcher& launcher,
                            std::vector<std::string> command,
                            std::vector<std::string> environment,
                            const std::string& out, const std::string& error);

// Runs a command to its end, with a file in `scratch`. Returns its output if it
// succeeds.
absl::StatusOr<std::string> OutputOf(const Launcher& launcher,
                                     const std::vector<std::string>& command,
                                     const std::string& scratch);

// What git says of the checkout in which the job runs.
struct Change {
  std::string tree;  // Empty if there is none that git can list.
  std::string diff;  // A file in `scratch`; empty without `base`.
};
absl::StatusOr<Change> ReadChange(const Launcher& launcher,
                                  const std::string& base,
                                  const std::string& scratch);

}  // namespace cerebro::ci

#endif  // CEREBRO_TOOLS_CI_CHANGE_H_
