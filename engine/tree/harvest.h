#ifndef CEREBRO_ENGINE_TREE_HARVEST_H_
#define CEREBRO_ENGINE_TREE_HARVEST_H_

#include <string>

#include "absl/status/status.h"
#include "engine/watch/stop_rules.h"
#include "engine/watch/supervisor.h"

namespace cerebro {

// -seeds_from. Writes the inputs in that tree which add edges to the corpus
// folder, and logs where they are from. What does not belong there goes to
// `folder`, for StartState(): the dictionary, inputs that fail, and all seeds
// if there is no corpus folder.
absl::Status HarvestSeeds(Supervisor& supervisor, StopRules& stop_rules,
                          const std::string& folder);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_TREE_HARVEST_H_
