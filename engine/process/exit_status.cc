#include "engine/process/exit_status.h"

#include <unistd.h>

#include "engine/base/log.h"

namespace cerebro {

ExitStatus ExitStatus::Of(const Outcome& outcome, const ExitCodes& codes) {
  constexpr int kOutOfMemory = 71;
  switch (outcome.ending) {
    case Ending::kNone:
    case Ending::kSanitizerReport:
      if (outcome.signal != 0) return BySignal(outcome.signal);
      return ExitStatus(outcome.exit_code != 0 ||
                                outcome.ending == Ending::kNone
                            ? outcome.exit_code
                            : codes.error);
    case Ending::kTimeout:
      return ExitStatus(codes.timeout);
    case Ending::kRssLimit:
    case Ending::kMallocLimit:
      return ExitStatus(kOutOfMemory);
    case Ending::kGaveUp:
      return {};
    case Ending::kInterrupted:
      return Interrupted();
    case Ending::kEngineFailure:
      return EngineFailure();
    case Ending::kFileSizeLimit:
      return outcome.phase == Phase::kTarget ? ExitStatus(codes.error)
                                             : Unfinished();
    default:
      return ExitStatus(codes.error);
  }
}

ExitStatus ExitStatus::Of(const absl::StatusOr<ExitStatus>& result) {
  if (result.ok()) return *result;
  if (absl::IsCancelled(result.status())) {
    LogInterrupted(getpid());
    return Interrupted();
  }
  Log("ERROR: %s\n", result.status().message());
  return absl::IsInternal(result.status()) ? EngineFailure() : Unfinished();
}

void LogInterrupted(pid_t pid) {
  Log("==%d== libFuzzer: run interrupted; exiting\n", pid);
}

}  // namespace cerebro
