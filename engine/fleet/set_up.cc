#include <algorithm>

#include "engine/base/log.h"
#include "engine/base/scratch.h"
#include "engine/base/status_macros.h"
#include "engine/baseline/builds.h"
#include "engine/fleet/aiming.h"
#include "engine/fleet/fleet.h"
#include "engine/fleet/fleet_parts.h"
#include "engine/process/process_info.h"
#include "engine/search/seed_loader.h"
#include "engine/tree/harvest.h"

namespace cerebro {

absl::StatusOr<ExitStatus> RunFleet(Supervisor& supervisor,
                                    const InputFormat* format) {
  const Options& options = supervisor.options();
  if (options.fork > 0) {
    Log("INFO: -fork=%d: fuzzing in separate process(s)\n", options.fork);
  }
  if (!options.base_fuzzer.empty())
    CEREBRO_RETURN_IF_ERROR(Builds::Check(options));
  const size_t size = std::max<int64_t>(1, options.fork);
  ChannelMemory::Expect(size + 2 * !options.base_fuzzer.empty());
  // A library's constructor, or the program's own main(), has opened it.
  if (size > 1 && HasScratchFile()) supervisor.RestartWorkersAfresh();
  CEREBRO_ASSIGN_OR_RETURN(directory, OpenRunDirectory(options));
  StopRules stop_rules(options);
  OwnFolders folders = {RunSeedsFolder(options), ""};
  std::optional<Scratch> scratch;
  if (!options.seeds_from.empty()) {
    // A mistake in the flags should not wait for the harvest.
    CEREBRO_RETURN_IF_ERROR(
        StartState(options, folders, /*quiet=*/true).status());
    if (!options.diff.empty())
      CEREBRO_RETURN_IF_ERROR(ReadDiff(options.diff).status());
    CEREBRO_RETURN_IF_ERROR(scratch.emplace().status());
    folders.harvest = AbsolutePath(scratch->path());
    CEREBRO_RETURN_IF_ERROR(
        HarvestSeeds(supervisor, stop_rules, folders.harvest));
  }
  CEREBRO_ASSIGN_OR_RETURN(state,
                           StartState(options, folders, /*quiet=*/false));
  if (!options.loads_libraries) {
    CEREBRO_RETURN_IF_ERROR(TakeAim(options, /*quiet=*/false, *state));
  } else if (!options.diff.empty()) {
    CEREBRO_RETURN_IF_ERROR(ReadDiff(options.diff).status());
  }
  CEREBRO_ASSIGN_OR_RETURN(
      exchange, SeedExchange::Create(size, supervisor.must_restart()));
  return Supervise({supervisor, *state, exchange, stop_rules, folders.harvest,
                    directory.get(), size, format});
}

}  // namespace cerebro
