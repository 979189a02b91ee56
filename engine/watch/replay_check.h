#ifndef CEREBRO_ENGINE_WATCH_REPLAY_CHECK_H_
#define CEREBRO_ENGINE_WATCH_REPLAY_CHECK_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "engine/report/variant.h"
#include "engine/watch/supervisor.h"

namespace cerebro {

// A failure that is to be tried again in fresh workers.
struct ReplayRequest {
  const Outcome& outcome;  // A finding.
  // With no signature, any failure of its kind of artifact counts.
  Bug bug;
  // What its worker had run before. Asked only if the input passes alone.
  absl::FunctionRef<std::vector<std::string>()> history;
  bool was_patched = false;  // The engine had written to that worker's code.
  bool wants_sequence = true;
};

// Finds out what it takes to fail again, within some seconds. The result may
// have an earlier input, if that one fails alone. Its report is a plain run's
// if the first was held. Returns nothing if the failure is the engine's own
// doing, which later workers then leave out.
std::optional<Variant> CheckReplay(Supervisor& supervisor,
                                   const ReplayRequest& request);

// Whether CheckReplay() can afford to wait for a whole -timeout.
bool CanConfirmHangs(const Options& options);

// Runs a variant of an earlier session. Returns it as it fails now, and its
// exit status; or nothing if it passes. If that `persists`, it has to pass many
// times, as a bug may show only by chance.
absl::StatusOr<std::optional<std::pair<Variant, ExitStatus>>> RunAgain(
    Supervisor& supervisor, Variant variant, bool persists = true);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_WATCH_REPLAY_CHECK_H_
