#ifndef CEREBRO_ENGINE_GTEST_MODES_HARVEST_H_
#define CEREBRO_ENGINE_GTEST_MODES_HARVEST_H_

#include <map>
#include <set>
#include <string>
#include <vector>

#include "engine/gtest/data/saved_inputs.h"
#include "engine/gtest/run/sandbox.h"

namespace cerebro::gtest {

// Turns the files that one run of the engine saves into findings of the test:
// one for each bug, shrunk, signed and reported.
class Harvest {
 public:
  // Before the run, which has these options.
  Harvest(Subject& subject, const SavedInputs& saved, Sandbox& sandbox,
          const Options& options);

  // After it.
  absl::Status Gather();
  bool is_empty() const { return bugs_.empty(); }
  // Reports the first finding of earlier runs that fails. The engine stops at
  // one, but need not write its file again.
  absl::Status ReportKnown();

 private:
  // Paths, each with its time of writing.
  using Artifacts = std::map<std::string, std::pair<int64_t, int64_t>>;

  Artifacts List() const;
  absl::Status Keep(const std::string& path, bool may_remove);

  // The engine has left that to us, as it is one of the test's own files.
  void Announce(const std::string& path) const;

  Subject& subject_;
  const SavedInputs& saved_;
  Sandbox& sandbox_;
  const Options& options_;
  const Artifacts before_;
  std::vector<BugSignature> bugs_;
  std::set<std::string> kept_;
};

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_MODES_HARVEST_H_
