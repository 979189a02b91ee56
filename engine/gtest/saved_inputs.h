#ifndef CEREBRO_ENGINE_GTEST_SAVED_INPUTS_H_
#define CEREBRO_ENGINE_GTEST_SAVED_INPUTS_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "cerebro/internal/abi.h"

namespace cerebro::gtest {

// The folders of one test's corpus and findings. They need not exist.
class SavedInputs {
 public:
  // Fails if the test has inputs in an encoding that this version cannot read.
  static absl::StatusOr<SavedInputs> Of(const internal::FuzzTest& test);

  std::string corpus() const { return Folder("corpus"); }
  std::string findings() const { return Folder("findings"); }

  // Whether the place that should hold the folders is there. It is not when
  // the program runs away from its sources.
  bool is_reachable() const;

  // The paths of the findings, then those of the corpus.
  absl::StatusOr<std::vector<std::string>> List() const;

 private:
  explicit SavedInputs(std::string root) : root_(std::move(root)) {}
  std::string Folder(absl::string_view kind) const;

  std::string root_;
};

// Whether a file is named as the engine names an input that fails.
bool IsNamedAsFinding(absl::string_view name);

// Writes `input` to `folder` as <prefix><its SHA-1>, and returns the path.
absl::StatusOr<std::string> SaveInput(const std::string& folder,
                                      absl::string_view prefix,
                                      absl::string_view input);

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_SAVED_INPUTS_H_
