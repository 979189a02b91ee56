#ifndef CEREBRO_ENGINE_GTEST_DATA_SAVED_INPUTS_H_
#define CEREBRO_ENGINE_GTEST_DATA_SAVED_INPUTS_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "cerebro/internal/abi.h"

namespace cerebro::gtest {

// The absolute path of the folder that has a folder for each test.
std::string DataDirectory(const internal::FuzzTest& test);
// The name of the test's own. That of a typed test has no slash.
std::string FolderName(const internal::FuzzTest& test);

// The folders of one test's corpus and findings. They need not exist.
class SavedInputs {
 public:
  struct Entry {
    std::string path;
    bool is_finding;
  };

  // New inputs are in `version`. Fails if the test has inputs in one that this
  // release cannot read.
  static absl::StatusOr<SavedInputs> Of(const internal::FuzzTest& test,
                                        int version);

  // Where new inputs go.
  std::string corpus() const { return Folder(corpus_root_, false, version_); }
  std::string findings() const { return Folder(root_, true, version_); }

  // Whether the place that should hold the folders is there. It is not when
  // the program runs away from its sources.
  bool is_reachable() const;

  // These two give findings first, and only what exists.
  std::vector<Entry> Folders() const;
  absl::StatusOr<std::vector<Entry>> Files() const;

 private:
  SavedInputs() = default;
  static std::string Folder(const std::string& root, bool is_findings,
                            int version);

  std::string root_;
  std::string corpus_root_;
  int version_ = 0;
};

// The version of the encoding that the name of a folder, or of a file's folder,
// gives. By default it is the latest.
int VersionAt(const std::string& path);

// Whether a file is named as the engine names an input that fails.
bool IsNamedAsFinding(absl::string_view name);

// Writes `input` to `folder` as <prefix><its SHA-1>, and returns the path.
absl::StatusOr<std::string> SaveInput(const std::string& folder,
                                      absl::string_view prefix,
                                      absl::string_view input);

// The names in a folder, sorted.
std::vector<std::string> NamesIn(const std::string& folder);

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_DATA_SAVED_INPUTS_H_
