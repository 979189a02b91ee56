#ifndef CEREBRO_ENGINE_DRIVER_FLEET_FINDINGS_H_
#define CEREBRO_ENGINE_DRIVER_FLEET_FINDINGS_H_

#include <optional>

#include "absl/strings/string_view.h"
#include "engine/driver/supervisor.h"
#include "engine/report/finding_ledger.h"

namespace cerebro {

// What a fleet does about a worker's failure: which inputs it saves, what it
// logs, and whether the run goes on.
class FleetFindings {
 public:
  // With `shows_output`, the workers' reports are in the log already.
  FleetFindings(const Supervisor& supervisor, bool shows_output)
      : supervisor_(supervisor), shows_output_(shows_output) {}

  // `outcome` is a finding. Returns the exit status if the run is to end.
  std::optional<int> Handle(const Outcome& outcome, absl::string_view output,
                            bool is_seed);

  // The exit status of a run that has reached its limit.
  int FinalStatus() const;

  FindingLedger& ledger() { return ledger_; }
  const FindingLedger& ledger() const { return ledger_; }

  // The failures so far whose artifacts are of one of these kinds.
  uint64_t Count(std::initializer_list<absl::string_view> kinds) const;

 private:
  bool IsIgnored(Ending ending) const;
  void KeepSmallest(FindingLedger::Finding& finding, const std::string& input);

  const Supervisor& supervisor_;
  const bool shows_output_;
  FindingLedger ledger_;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_DRIVER_FLEET_FINDINGS_H_
