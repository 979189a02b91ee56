#ifndef CEREBRO_TOOLS_CI_JOB_H_
#define CEREBRO_TOOLS_CI_JOB_H_

#include <string>
#include <vector>

#include "engine/run_dir/records.h"
#include "tools/ci/change.h"
#include "tools/ci/state.h"

namespace cerebro::ci {

// A fuzzer in a job, and what its turns have come to. Its run directory tells
// only of the last.
struct Entrant {
  Fuzzer fuzzer;
  Folders folders;

  int exit_code = 0;  // The first that fails.
  int turns = 0;      // Those that have left a record.
  double seconds = 0;
  int64_t runs = 0;
  StatsSample last = {};
  std::vector<FindingRecord> judged = {};  // The new findings, and the base's.
  std::vector<DifferenceRecord> differences = {};
};

// Gives the fuzzers their turns, and each at least one.
absl::Status RunJob(const Request& request, const Change& change,
                    const std::string& scratch, const Launcher& launcher,
                    SignalInbox& inbox, std::vector<Entrant>& entrants);

}  // namespace cerebro::ci

#endif  // CEREBRO_TOOLS_CI_JOB_H_
