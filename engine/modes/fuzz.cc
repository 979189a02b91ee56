#include "engine/base/sanitizer.h"
#include "engine/base/status_macros.h"
#include "engine/modes/modes.h"
#include "engine/search/fuzz_loop.h"
#include "engine/search/search_log.h"

namespace cerebro {

absl::StatusOr<ExitStatus> Fuzz(const Options& options, SearchState& state,
                                Executor& executor, Peers& peers,
                                const InputFormat* format) {
  const int64_t start_micros = NowMicros();
  ClearStack();
  CEREBRO_RETURN_IF_ERROR(RunFuzzLoop(options, state, executor, peers, format));
  if (!peers.part.writes_log) return ExitStatus();
  const SearchLog log(state);
  if ((executor.channel().attention & kStopRequested) != 0) {
    LogStopRequested();
  } else if (options.verbosity != 0) {
    log.RecommendedDictionary();
    LogDone(executor.runs(), NowMicros() - start_micros);
  }
  if (options.print_coverage != 0) log.Coverage();
  return ExitStatus();
}

}  // namespace cerebro
