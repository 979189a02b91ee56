#ifndef CEREBRO_ENGINE_BASE_SCRATCH_H_
#define CEREBRO_ENGINE_BASE_SCRATCH_H_

#include <dirent.h>

#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "engine/base/files.h"

namespace cerebro {

// `folder` is a descriptor in these two, and neither uses malloc.

// Leaves out "." and "..". `visit` may remove its entry.
void ForEachEntry(int folder, absl::FunctionRef<void(const dirent64&)> visit);
// Follows no link.
void RemoveTree(int folder, const char* name);

// A new folder for temporary files, which goes with this object.
class Scratch {
 public:
  explicit Scratch(const std::string& parent = TemporaryDirectory());
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  const absl::Status& status() const { return status_; }
  const std::string& path() const { return path_; }

 private:
  std::string path_;
  absl::Status status_;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_BASE_SCRATCH_H_
