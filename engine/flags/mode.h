#ifndef CEREBRO_ENGINE_FLAGS_MODE_H_
#define CEREBRO_ENGINE_FLAGS_MODE_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/flags/options.h"

namespace cerebro {

enum class Mode : uint8_t {
  // One worker does these from start to end.
  kFuzz,
  kReplay,
  // The watcher does these, with workers that come and go.
  kFleet,  // -fork, -keep_going or -run_dir.
  kJobs,
  kMerge,
  kMinimize,
  kCleanse,
  kRegress,
};

inline bool IsSupervised(Mode mode) { return mode >= Mode::kFleet; }

// Checks that the flags fit together and that the paths are of the kind that
// the mode needs. Creates folders if -create_missing_dirs says so.
absl::StatusOr<Mode> ChooseMode(const Options& options);

// What the first worker makes of the command line.
struct Setup {
  std::vector<std::string> arguments;
  Options options;
  Mode mode = Mode::kFuzz;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_FLAGS_MODE_H_
