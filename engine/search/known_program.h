#ifndef CEREBRO_ENGINE_SEARCH_KNOWN_PROGRAM_H_
#define CEREBRO_ENGINE_SEARCH_KNOWN_PROGRAM_H_

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "analyzer/binary/binary_model.h"
#include "analyzer/model/profile.h"
#include "analyzer/model/profile_match.h"
#include "sancov-hooks/compare_log.h"

namespace cerebro {

// The best model of the target that there is: the binary's, corrected by a
// profile, plus the indirect calls that runs have shown.
class KnownProgram {
 public:
  // With an empty `path`, takes the profile beside the executable, if any.
  absl::Status LoadProfile(const std::string& path);

  // These return whether the model has changed.
  bool AddNewModules();
  bool AddIndirectCalls(const hooks::CompareLog& log);
  bool AddCall(FunctionId caller, FunctionId callee);

  const BinaryModel& binary() const { return binary_; }
  // Has the same functions as binary().program().
  const ProgramModel& model() const { return model_; }

  // As caller and callee, in the order they were seen.
  const std::vector<std::pair<FunctionId, FunctionId>>& indirect_calls() const {
    return indirect_calls_;
  }

  // Says where the model comes from, and how well the profile fits.
  void LogSource() const;

 private:
  void Link(FunctionId caller, FunctionId callee);

  BinaryModel binary_;
  ProgramModel model_;
  std::string profile_path_;
  std::optional<Profile> profile_;
  ProfileMatch match_;
  std::vector<std::pair<FunctionId, FunctionId>> indirect_calls_;
  absl::flat_hash_set<std::pair<FunctionId, FunctionId>> known_calls_;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SEARCH_KNOWN_PROGRAM_H_
