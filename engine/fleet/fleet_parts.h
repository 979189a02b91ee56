#ifndef CEREBRO_ENGINE_FLEET_FLEET_PARTS_H_
#define CEREBRO_ENGINE_FLEET_FLEET_PARTS_H_

#include <string>

#include "engine/fleet/seed_exchange.h"
#include "engine/run_dir/recorder.h"
#include "engine/search/input_format.h"
#include "engine/watch/stop_rules.h"

namespace cerebro {

// What a fleet needs before its first worker.
struct FleetParts {
  Supervisor& supervisor;
  SearchState& state;
  SeedExchange& exchange;
  StopRules& stop_rules;
  std::string harvest;
  RunDirectory* directory;  // Null without -run_dir.
  size_t size;
  const InputFormat* format;
};

absl::StatusOr<ExitStatus> Supervise(const FleetParts& parts);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_FLEET_FLEET_PARTS_H_
