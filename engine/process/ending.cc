#include "engine/process/ending.h"

#include "engine/base/log.h"

namespace cerebro {

const char* ArtifactKind(Ending ending) {
  switch (ending) {
    case Ending::kLeak:
      return "leak";
    case Ending::kTimeout:
      return "timeout";
    case Ending::kRssLimit:
    case Ending::kMallocLimit:
      return "oom";
    default:
      return "crash";
  }
}

const char* Outcome::input_kind() const {
  return is_finding()                       ? ArtifactKind(ending)
         : ending == Ending::kEngineFailure ? "last-input"
                                            : "mutator-input";
}

const char* SummaryText(Ending ending) {
  switch (ending) {
    case Ending::kDeadlySignal:
      return "deadly signal";
    case Ending::kTargetExited:
      return "fuzz target exited";
    case Ending::kOverwroteInput:
      return "overwrites-const-input";
    case Ending::kTimeout:
      return "timeout";
    case Ending::kRssLimit:
    case Ending::kMallocLimit:
      return "out-of-memory";
    case Ending::kFileSizeLimit:
      return "file size exceeded";
    default:
      return nullptr;
  }
}

bool LogErrorLine(pid_t pid, Ending ending, uint64_t detail,
                  const Limits& limits) {
  switch (ending) {
    case Ending::kOverwroteInput:
      return Log(
          "==%d== ERROR: libFuzzer: fuzz target overwrites its const input\n",
          pid);
    case Ending::kTimeout:
      Log("ALARM: working on the last Unit for %d seconds; ", detail);
      if (limits.IsTimeout(detail)) {
        Log("the limit is -timeout=%d\n", limits.timeout_seconds);
      } else {
        Log("the time for fuzzing is up\n");
      }
      return Log("==%d== ERROR: libFuzzer: timeout after %d seconds\n", pid,
                 detail);
    case Ending::kEngineFailure:
      return Log("==%d== ERROR: Cerebro: the engine itself has failed\n", pid);
    case Ending::kRssLimit:
      return Log(
          "==%d== ERROR: libFuzzer: out-of-memory (used: %dMb; limit: %dMb)\n"
          "   -rss_limit_mb=N sets the limit.\n\n",
          pid, detail, limits.rss_mb);
    case Ending::kMallocLimit:
      return Log(
          "==%d== ERROR: libFuzzer: out-of-memory (malloc(%d))\n"
          "   -malloc_limit_mb=N sets the limit.\n\n",
          pid, detail);
    default:
      const char* text = SummaryText(ending);
      return text == nullptr || Log("==%d== ERROR: libFuzzer: %s\n", pid, text);
  }
}

}  // namespace cerebro
