#ifndef CEREBRO_ENGINE_AIM_CHANGED_LINES_H_
#define CEREBRO_ENGINE_AIM_CHANGED_LINES_H_

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "engine/aim/aim.h"
#include "engine/aim/diff.h"

namespace cerebro {

// Adds the lines that a diff has changed, but for comments and bare brackets.
absl::Status AddChangedLines(std::vector<ChangedFile> files, Aim& aim,
                             std::vector<std::string>& warnings);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_AIM_CHANGED_LINES_H_
