#ifndef CEREBRO_ENGINE_CORPUS_SEED_LIST_H_
#define CEREBRO_ENGINE_CORPUS_SEED_LIST_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace cerebro {

// Returns the paths that the value of -seed_inputs names, and logs those that
// do not exist. Text that is a path as it stands is never split or trimmed.
absl::StatusOr<std::vector<std::string>> ExtraSeedPaths(absl::string_view flag);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_CORPUS_SEED_LIST_H_
