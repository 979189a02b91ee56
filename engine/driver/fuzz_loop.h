#ifndef CEREBRO_ENGINE_DRIVER_FUZZ_LOOP_H_
#define CEREBRO_ENGINE_DRIVER_FUZZ_LOOP_H_

#include <cstdint>

#include "absl/status/status.h"
#include "engine/base/random.h"
#include "engine/driver/campaign.h"
#include "engine/driver/fleet_link.h"
#include "engine/driver/harvester.h"
#include "engine/driver/mutant_maker.h"
#include "engine/driver/options.h"
#include "engine/driver/solve_stage.h"

namespace cerebro {

// Runs the seeds, then gives seed after seed a turn until the budget is spent.
class FuzzLoop {
 public:
  // All arguments must outlive the loop.
  FuzzLoop(const Options& options, uint64_t random_seed, Campaign& campaign,
           Executor& executor, FleetLink& link);

  // Fails if there is nothing to guide the fuzzer.
  absl::Status Run();

 private:
  void LoadSeeds();
  bool TryFile(const std::string& path);
  absl::Status EnsureSeed();
  void OpenWithRandomSeeds();
  void TakeTurn();
  void Trim();
  void Havoc(const Turn& turn);
  bool ShouldTrackDistance(const Turn& turn);
  double TrackedRunCost(SeedId seed) const;
  bool IsTurnOverdue(const Turn& turn, int64_t start_micros);
  void GrowLengthLimit();
  void Reload();
  void LogScheduleIfChanged();

  const Options& options_;
  Campaign& campaign_;
  Executor& executor_;
  FleetLink& link_;
  Random random_;
  Harvester harvester_;
  MutantMaker maker_;
  SolveStage solve_stage_;
  const int64_t len_control_;

  uint64_t last_growth_run_ = 0;
  double distance_runs_ = 0;  // Weighted by their cost.
  uint64_t fruitless_distance_runs_ = 0;
  int64_t next_reload_micros_;
  uint32_t logged_cycle_ = 0;
  size_t logged_functions_ = 0;
  size_t logged_edges_ = 0;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_DRIVER_FUZZ_LOOP_H_
