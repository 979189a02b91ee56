#include "engine/fleet/aiming.h"

#include <utility>

#include "engine/base/log.h"
#include "engine/base/status_macros.h"

namespace cerebro {

absl::Status TakeAim(const Options& options, bool quiet, SearchState& state) {
  if (!options.has_aim() || state.aim != nullptr) return absl::OkStatus();
  Aim::Request request = {std::nullopt, options.focus, options.focus_function};
  if (!options.diff.empty()) {
    CEREBRO_ASSIGN_OR_RETURN(text, ReadDiff(options.diff));
    request.diff = std::move(text);
  }
  state.FollowModules();
  CEREBRO_ASSIGN_OR_RETURN(aim,
                           Aim::Take(request, state.program.binary(), quiet));
  state.aim = std::move(aim);
  return absl::OkStatus();
}

std::vector<Verdict> ConcludeAim(SearchState& state,
                                 const FindingLedger& ledger) {
  const SeenCompares compares = state.observations.Describe();
  state.line_runs.resize(state.aim->lines.size());
  Evidence evidence = {state.program.model(),
                       state.CoveredCounters(),
                       compares,
                       state.line_runs,
                       {}};
  for (const Finding& finding : ledger.findings()) {
    if (finding.count == finding.earlier_count) continue;
    for (const Variant& it : finding.variants)
      evidence.reports.push_back(it.bug.report);
  }
  std::vector<Verdict> verdicts = Judge(*state.aim, evidence);
  LogVerdicts(*state.aim, verdicts);
  if (state.aim->IsHarmless())
    Log("INFO: the diff changes no code, so only the corpus was run\n");
  return verdicts;
}

}  // namespace cerebro
