#ifndef CEREBRO_ENGINE_REPORT_ARTIFACTS_H_
#define CEREBRO_ENGINE_REPORT_ARTIFACTS_H_

#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace cerebro {

// Saves the inputs that a user must see: findings and slow units.
class ArtifactWriter {
 public:
  struct Saved {
    std::string path;      // Empty if the input could be written nowhere.
    absl::Status problem;  // Why it is not where the user asked.
  };

  // Relative paths are taken from `base_directory`, and are logged as the user
  // gave them if that is also `start_directory`.
  ArtifactWriter(std::string prefix, std::string exact_path,
                 std::string base_directory, std::string start_directory);

  // Writes prefix + `kind` + "-" + SHA-1, or the exact path if there is one and
  // `may_use_exact_path`. If that fails, tries other folders.
  Saved Save(absl::string_view kind, absl::string_view input,
             bool may_use_exact_path = true) const;

  // Says where the input is. If it is nowhere, the log itself holds it. Tools
  // take the first such line for the run's finding, so one that `is_ignored`
  // gets other words.
  void Announce(const Saved& saved, absl::string_view input,
                bool is_ignored = false) const;

  // Files with this prefix are then not announced, in this process and its
  // copies. The caller is going to replace them, and to name the new ones.
  static void SetProvisionalPrefix(std::string prefix);

  // `saved.path` as the log shows it.
  std::string Shown(const Saved& saved) const;

  // The prefix and `name`, as an absolute path.
  std::string PathOf(const std::string& name) const {
    return Resolve(prefix_) + name;
  }
  bool IsExactPath(const std::string& path) const {
    return !exact_path_.empty() && path == Resolve(exact_path_);
  }
  // `path` as the user would write it.
  std::string Relative(const std::string& path) const;

 private:
  std::string Resolve(absl::string_view path) const;

  const std::string prefix_;
  const std::string exact_path_;
  const std::string base_directory_;
  const std::string start_directory_;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_REPORT_ARTIFACTS_H_
