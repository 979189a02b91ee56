#ifndef CEREBRO_ENGINE_FLEET_AIMING_H_
#define CEREBRO_ENGINE_FLEET_AIMING_H_

#include <vector>

#include "absl/status/status.h"
#include "engine/aim/verdict.h"
#include "engine/report/finding_ledger.h"
#include "engine/search/search_state.h"

// A run with an aim is supervised, so that its verdicts outlive a crash.

namespace cerebro {

// Gives the state the aim of the flags, if they have one and it has none yet.
absl::Status TakeAim(const Options& options, bool quiet, SearchState& state);

// Judges the lines of the state's aim, and logs that.
std::vector<Verdict> ConcludeAim(SearchState& state,
                                 const FindingLedger& ledger);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_FLEET_AIMING_H_
