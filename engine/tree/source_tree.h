#ifndef CEREBRO_ENGINE_TREE_SOURCE_TREE_H_
#define CEREBRO_ENGINE_TREE_SOURCE_TREE_H_

#include <cstddef>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/process/launcher.h"

namespace cerebro {

// The files of a project that may go into a published corpus: no dot file, no
// link, and in a git checkout only what is tracked.
class SourceTree {
 public:
  // Fails if git cannot list a checkout.
  static absl::StatusOr<SourceTree> Open(const std::string& folder,
                                         const Launcher& launcher);

  // Relative to the folder, and sorted.
  const std::vector<std::string>& files() const { return files_; }

  // Returns the start of one of files(); nothing if it is no plain file.
  std::string Read(const std::string& file, size_t limit) const;

 private:
  absl::Status Walk(const std::string& prefix, const Launcher& launcher);
  absl::Status AskGit(const std::string& prefix, const Launcher& launcher);

  std::string root_;  // With no link in it, and a slash at its end.
  std::vector<std::string> files_;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_TREE_SOURCE_TREE_H_
