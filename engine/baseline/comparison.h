#ifndef CEREBRO_ENGINE_BASELINE_COMPARISON_H_
#define CEREBRO_ENGINE_BASELINE_COMPARISON_H_

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "engine/baseline/builds.h"
#include "engine/run/candidates.h"
#include "engine/run/probe.h"
#include "engine/run_dir/records.h"
#include "engine/search/input_format.h"
#include "engine/search/search_state.h"

namespace cerebro {

// -base_fuzzer: looks for inputs that have another result than in the base, or
// take far longer. It keeps one, shrunk, for each set of changed lines.
class Comparison {
 public:
  // All must outlive it, and `state` still lists its seed files. `format` may
  // be null.
  Comparison(Supervisor& supervisor, SearchState& state,
             const InputFormat* format);

  // Takes those that wait, unless enough do here.
  void Take(Candidates& candidates);
  // Compares some inputs, if that has not had its share of the time.
  absl::Status Step();
  // Compares the seeds that are left, and sums up.
  absl::Status Finish();

  Builds& builds() { return builds_; }
  const std::vector<DifferenceRecord>& records() const { return records_; }

 private:
  enum Kind : uint8_t { kResult, kTime };
  using Group = std::pair<Kind, std::vector<std::string>>;
  // What has become of the inputs of a group, before they were shrunk.
  struct Fate {
    uint64_t count = 0;
    std::optional<size_t> record;
  };

  bool Differs(const std::optional<Builds::Pair>& pair, Kind kind) const;
  bool QueueSeeds();  // Returns whether any input waits.
  absl::Status CompareSome();
  absl::Status Examine(std::string input, Kind kind);
  absl::StatusOr<Group> GroupOf(const std::string& input, Kind kind);
  absl::Status Shrink(std::string& input, Kind kind);
  absl::Status Record(const std::string& input, const Group& group,
                      const Builds::Pair& pair);

  Supervisor& supervisor_;
  const SearchState& state_;
  const InputFormat* const format_;
  Builds builds_;
  std::vector<std::pair<Probe, const AimedLine*>> lines_;

  std::vector<FileEntry> files_;
  SeedId next_seed_ = 0;
  std::vector<std::string> queue_;
  bool has_seeds_queued_ = false;
  int64_t spent_micros_ = 0;
  uint64_t compared_ = 0;
  uint64_t unsteady_ = 0;

  std::map<Group, Fate> fates_;
  std::map<Group, size_t> record_of_;
  std::vector<DifferenceRecord> records_;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_BASELINE_COMPARISON_H_
