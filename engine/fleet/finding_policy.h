#ifndef CEREBRO_ENGINE_FLEET_FINDING_POLICY_H_
#define CEREBRO_ENGINE_FLEET_FINDING_POLICY_H_

#include <optional>
#include <string>

#include "engine/baseline/builds.h"
#include "engine/fleet/program_check.h"
#include "engine/process/exit_status.h"
#include "engine/report/finding_ledger.h"
#include "engine/report/progress_log.h"
#include "engine/watch/replay_check.h"

namespace cerebro {

// What a fleet does about a worker's failure: which inputs it saves, what it
// logs, and whether the run goes on.
class FindingPolicy {
 public:
  explicit FindingPolicy(Supervisor& supervisor)
      : supervisor_(supervisor), options_(supervisor.options()) {}

  // Runs the findings that lie under -artifact_prefix. Those that fail are
  // known.
  absl::Status AdoptArtifacts();

  // Saves the input of a worker that is writing its report, and returns the
  // path for the caller to remove afterwards; empty if there is nothing to
  // save.
  std::string SavePending(const Outcome& preview) const;

  // `outcome` is a finding, `seconds` into the campaign. Returns the exit
  // status if the run is to end.
  std::optional<ExitStatus> Handle(const Outcome& outcome,
                                   const SupervisedWorker& worker,
                                   double seconds);

  // The same for a worker's failure that is no finding.
  std::optional<ExitStatus> HandleOther(const Outcome& outcome,
                                        const SupervisedWorker& worker);

  // The exit status of a run that has reached its limit.
  ExitStatus FinalStatus(const Progress& progress) const;

  // A finding that the base has too then neither ends nor fails the run.
  void set_builds(Builds* builds) { builds_ = builds; }

  bool was_false_alarm() const { return program_check_.was_false_alarm(); }

  FindingLedger& ledger() { return ledger_; }

 private:
  // Returns whether `variant` shows that the finding is new after all.
  bool AskBase(Finding& finding, const Variant& variant, uint64_t hits);
  bool GoesOnPast(const Outcome& outcome) const;
  std::optional<Variant> Examine(const Outcome& outcome,
                                 const SupervisedWorker& worker);
  bool IsWorthKeeping(Finding& finding, const Variant& variant) const;
  void Keep(Finding& finding, Variant variant);
  void SaveArtifact(Variant& variant, bool may_use_exact_path, bool is_ignored);

  Supervisor& supervisor_;
  const Options& options_;
  FindingLedger ledger_;
  Builds* builds_ = nullptr;
  int engine_failures_ = 0;
  ProgramCheck program_check_{supervisor_};
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_FLEET_FINDING_POLICY_H_
